import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { ParametersLink } from '../components/links';
import { healthColumn, ListPage } from '../components/ListPage';
import { useRetryDelay } from '../components/useRetryDelay';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { formatParameters } from '../model/format';

export function AdmissionCheckList(): ReactElement {
  const { t } = useTranslation();
  const retryDelayOf = useRetryDelay();
  return (
    <ListPage
      title={t('Admission Checks')}
      emptyMessage={t('There are no AdmissionChecks, so Kueue admits Workloads on quota alone.')}
      listing={useListing(AdmissionCheck)}
      columns={[
        'name',
        {
          id: 'controller',
          label: t('Controller'),
          gridTemplate: 'auto',
          getValue: check => check.controllerName,
        },
        { id: 'retryDelay', label: t('Retry delay'), gridTemplate: 'auto', getValue: retryDelayOf },
        {
          id: 'parameters',
          label: t('Parameters'),
          gridTemplate: 'auto',
          getValue: check => formatParameters(check.parameters),
          render: check => <ParametersLink parameters={check.parameters} />,
        },
        healthColumn(t('Status'), 'Active'),
        'age',
      ]}
    />
  );
}
