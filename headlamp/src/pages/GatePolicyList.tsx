import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { StateLabel, useHealthColumn, useStateWords, Wrapped } from '../components/labels';
import { nameColumn } from '../components/links';
import { ageColumn, ListPage } from '../components/ListPage';
import { ModeLabels } from '../components/PolicyMode';
import { useOverrideWords } from '../components/useOverrideWords';
import { useWaitingColumn } from '../components/useWaitingColumn';
import { GatePolicy } from '../model/GatePolicy';

export function GatePolicyList(): ReactElement {
  const { t } = useTranslation();
  const stateWords = useStateWords();
  const { title } = useOverrideWords();
  return (
    <ListPage
      title={t('Gate Policies')}
      emptyMessage={t(
        'There are no GatePolicies. Create one, and name it in the parameters of an AdmissionCheck.'
      )}
      listing={useListing(GatePolicy)}
      columns={[
        nameColumn(t('Name'), 'policy'),
        {
          label: t('Mode'),
          text: policy =>
            [
              policy.shadow ? t('Shadow') : t('Enforce'),
              ...policy.overrides.map(it => title(policy, it)),
            ].join(' '),
          render: policy => <ModeLabels policy={policy} />,
        },
        {
          label: t('Gates'),
          wide: true,
          text: ({ gates }) =>
            gates.map(({ spec, status }) => `${spec.name}: ${stateWords(status?.state)}`).join(' '),
          render: ({ gates }) => (
            <Wrapped>
              {gates.map(({ spec, status }) => (
                <StateLabel key={spec.name} gate={spec.name} state={status?.state} />
              ))}
            </Wrapped>
          ),
        },
        useWaitingColumn(),
        useHealthColumn('Ready'),
        ageColumn(t('Age')),
      ]}
    />
  );
}
