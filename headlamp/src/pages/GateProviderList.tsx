import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { useHealthColumn } from '../components/labels';
import { nameColumn } from '../components/links';
import { ageColumn, ListPage } from '../components/ListPage';
import { GateProvider } from '../model/GateProvider';

export function GateProviderList(): ReactElement {
  const { t } = useTranslation();
  return (
    <ListPage
      title={t('Gate Providers')}
      emptyMessage={t('There are no GateProviders. Create one to tell gates where to ask.')}
      listing={useListing(GateProvider)}
      columns={[
        nameColumn(t('Name'), 'provider'),
        { label: t('Type'), text: provider => provider.type ?? '' },
        { label: t('Target'), text: provider => provider.target, wide: true },
        useHealthColumn('Ready'),
        ageColumn(t('Age')),
      ]}
    />
  );
}
