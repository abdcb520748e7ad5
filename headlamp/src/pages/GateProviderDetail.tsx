import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox, SimpleTable } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Conditions } from '../components/Conditions';
import { DetailPage } from '../components/DetailPage';
import { HealthLabel, StateLabel } from '../components/labels';
import { PageLink } from '../components/links';
import { Loaded } from '../components/Loaded';
import { Gate } from '../model/gate';
import { GatePolicy } from '../model/GatePolicy';
import { GateProvider } from '../model/GateProvider';

export function GateProviderDetail(): ReactElement {
  const { t } = useTranslation();
  return (
    <DetailPage
      listing={useListing(GateProvider)}
      facts={({ health, type, target, auth, secrets, timeout }) => [
        { name: t('Status'), value: <HealthLabel health={health} condition="Ready" /> },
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
          <SimpleTable
            data={policies.flatMap(usesIn)}
            emptyMessage={t('No gate uses this provider.')}
            columns={[
              {
                label: t('Policy'),
                getter: ({ policy }: Use) => <PageLink to="policy" name={policy} />,
              },
              { label: t('Gate'), getter: ({ spec }: Use) => spec.name },
              {
                label: t('State'),
                getter: ({ status }: Use) => <StateLabel state={status?.state} />,
              },
              {
                label: t('Message'),
                getter: ({ status }: Use) => status?.message,
                gridTemplate: 4,
              },
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
