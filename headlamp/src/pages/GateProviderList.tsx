import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { healthColumn, ListPage } from '../components/ListPage';
import { GateProvider } from '../model/GateProvider';

export function GateProviderList(): ReactElement {
  const { t } = useTranslation();
  return (
    <ListPage
      title={t('Gate Providers')}
      emptyMessage={t('There are no GateProviders. Create one to tell gates where to ask.')}
      listing={useListing(GateProvider)}
      columns={[
        'name',
        { id: 'type', label: t('Type'), getValue: provider => provider.type },
        {
          id: 'target',
          label: t('Target'),
          gridTemplate: 2,
          getValue: provider => provider.target,
        },
        healthColumn(t('Status'), 'Ready'),
        'age',
      ]}
    />
  );
}
