import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { StateLabel, Wrapped } from '../components/labels';
import { healthColumn, ListPage } from '../components/ListPage';
import { ModeLabels } from '../components/PolicyMode';
import { GatePolicy } from '../model/GatePolicy';

export function GatePolicyList(): ReactElement {
  const { t } = useTranslation();
  return (
    <ListPage
      title={t('Gate Policies')}
      emptyMessage={t(
        'There are no GatePolicies. Create one, and name it in the parameters of an AdmissionCheck.'
      )}
      listing={useListing(GatePolicy)}
      columns={[
        'name',
        {
          id: 'mode',
          label: t('Mode'),
          gridTemplate: 'max-content',
          getValue: ({ spec }) => [spec.mode, ...Object.values(spec.override ?? {})].join(' '),
          render: policy => <ModeLabels policy={policy} />,
        },
        {
          id: 'gates',
          label: t('Gates'),
          gridTemplate: 3,
          getValue: ({ gates }) =>
            gates.map(({ spec, status }) => `${spec.name} ${status?.state ?? ''}`).join(' '),
          render: ({ gates }) => (
            <Wrapped>
              {gates.map(({ spec, status }) => (
                <StateLabel key={spec.name} gate={spec.name} state={status?.state} />
              ))}
            </Wrapped>
          ),
        },
        {
          id: 'waiting',
          label: t('Waiting'),
          gridTemplate: 'max-content',
          getValue: policy => policy.waiting,
        },
        healthColumn(t('Status'), 'Ready'),
        'age',
      ]}
    />
  );
}
