import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Conditions } from '../components/Conditions';
import { DetailPage } from '../components/DetailPage';
import { HealthLabel, StateLabel } from '../components/labels';
import { PageLink } from '../components/links';
import { Loaded } from '../components/Loaded';
import { Rows } from '../components/Rows';
import { Gate } from '../model/gate';
import { GatePolicy } from '../model/GatePolicy';
import { GateProvider } from '../model/GateProvider';

export function GateProviderDetail(): ReactElement {
  const { t } = useTranslation();
  return (
    <DetailPage
      listing={useListing(GateProvider)}
      facts={({ health, type, target, auth, secrets, timeout }) => [
        { name: t('Status'), value: <HealthLabel of={{ health }} condition="Ready" /> },
        { name: t('Type'), value: type },
        { name: t('Target'), value: target },
        { name: t('Timeout'), value: timeout },
        { name: t('Authentication'), value: auth, hide: !auth },
        ...secrets.map(({ field, name, key }) => ({
          name: field,
          value: t('Key {{key}} of Secret {{name}}', { key, name }),
        })),
      ]}
    >
      {provider => (
        <>
          <Conditions resource={provider.jsonData} />
          <Gates provider={provider.getName()} />
        </>
      )}
    </DetailPage>
  );
}

type Use = Gate & { policy: string };

function Gates({ provider }: { provider: string }): ReactElement {
  const { t } = useTranslation();
  const usesIn = (policy: GatePolicy): Use[] =>
    policy.gates
      .filter(({ spec }) => spec.provider === provider)
      .map(gate => ({ ...gate, policy: policy.getName() }));
  return (
    <SectionBox title={t('Gates')}>
      <Loaded listing={useListing(GatePolicy)}>
        {policies => (
          <Rows
            keyOf={({ policy, spec }) => `${policy}/${spec.name}`}
            items={policies.flatMap(usesIn)}
            emptyMessage={t('No gate uses this provider.')}
            columns={[
              {
                label: t('Policy'),
                render: ({ policy }) => <PageLink to="policy" name={policy} />,
              },
              { label: t('Gate'), render: ({ spec }) => spec.name },
              {
                label: t('State'),
                render: ({ status }) => <StateLabel state={status?.state} />,
              },
              {
                label: t('Message'),
                render: ({ status }) => status?.message,
                wide: true,
              },
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
