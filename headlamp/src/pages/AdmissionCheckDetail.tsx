import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Conditions } from '../components/Conditions';
import { DetailPage } from '../components/DetailPage';
import { HealthLabel } from '../components/labels';
import { CustomResourceLink, ParametersLink } from '../components/links';
import { Loaded } from '../components/Loaded';
import { Rows } from '../components/Rows';
import { useRetryDelay } from '../components/useRetryDelay';
import { WaitingSection } from '../components/WaitingSection';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { ClusterQueue } from '../model/ClusterQueue';

export function AdmissionCheckDetail(): ReactElement {
  const { t } = useTranslation();
  const retryDelayOf = useRetryDelay();
  return (
    <DetailPage
      listing={useListing(AdmissionCheck)}
      facts={check => [
        { name: t('Status'), value: <HealthLabel of={check} condition="Active" /> },
        { name: t('Controller'), value: check.controllerName },
        { name: t('Parameters'), value: <ParametersLink parameters={check.parameters} /> },
        { name: t('Retry delay'), value: retryDelayOf(check) },
      ]}
    >
      {check => (
        <>
          <Conditions resource={check.jsonData} />
          <Queues check={check.getName()} />
          <WaitingSection checks={[check.getName()]} />
        </>
      )}
    </DetailPage>
  );
}

function Queues({ check }: { check: string }): ReactElement {
  const { t } = useTranslation();
  return (
    <SectionBox title={t('Cluster Queues')}>
      <Loaded listing={useListing(ClusterQueue)}>
        {queues => (
          <Rows
            keyOf={queue => queue.getName()}
            items={queues.filter(queue => queue.flavorsCheckedBy(check))}
            emptyMessage={t('No ClusterQueue uses this check.')}
            columns={[
              {
                label: t('Name'),
                render: queue => (
                  <CustomResourceLink crd="clusterqueues.kueue.x-k8s.io" name={queue.getName()} />
                ),
              },
              {
                label: t('Flavors checked'),
                render: queue => queue.flavorsCheckedBy(check)?.join(', ') || t('All'),
              },
              {
                label: t('Status'),
                render: queue => <HealthLabel of={queue} condition="Active" />,
              },
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
