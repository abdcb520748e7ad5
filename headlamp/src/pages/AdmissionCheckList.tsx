import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { useHealthColumn } from '../components/labels';
import { nameColumn, ParametersLink } from '../components/links';
import { ageColumn, ListPage } from '../components/ListPage';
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
        nameColumn(t('Name'), 'check'),
        { label: t('Controller'), text: check => check.controllerName },
        { label: t('Retry delay'), text: retryDelayOf },
        {
          label: t('Parameters'),
          text: check => formatParameters(check.parameters),
          render: check => <ParametersLink parameters={check.parameters} />,
        },
        useHealthColumn('Active'),
        ageColumn(t('Age')),
      ]}
    />
  );
}
