import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { EmptyContent } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement, ReactNode } from 'react';
import { Listing } from '../api/useListing';
import { Notice } from './Notice';

interface Props<T> {
  listing: Listing<T>;
  children: (items: T[]) => ReactNode;
}

/** Shows a listing's items, or why there are none to show. */
export function Loaded<T>({ listing, children }: Props<T>): ReactElement {
  const { t } = useTranslation();
  const { kind, items, installed, error } = listing;
  const resource = [kind.apiName, kind.apiGroupName].filter(Boolean).join('.');
  if (!installed) {
    const product = kind.apiGroupName === 'sluice.dev' ? 'Sluice' : 'Kueue';
    return (
      <Notice severity="info" title={t('{{product}} is not installed', { product })}>
        {t('This cluster does not serve {{resource}} in {{version}}.', {
          resource,
          version: kind.apiVersion,
        })}
      </Notice>
    );
  }
  // With several namespaces there can be both an error and items.
  return (
    <>
      {error?.status === 403 && (
        <Notice severity="warning" title={t('No permission')}>
          {error.namespace
            ? t('You may not list {{resource}} in {{namespace}}.', {
                resource,
                namespace: error.namespace,
              })
            : t('You may not list {{resource}} across the cluster.', { resource })}{' '}
          {kind.isNamespaced && !error.namespace && t('Type your namespace in the field above.')}
        </Notice>
      )}
      {error && error.status !== 403 && (
        <Notice severity="error" title={t('Could not list {{resource}}', { resource })}>
          {error.message}
        </Notice>
      )}
      {/* Without a GPU, a spinner takes time from the large list that it stands in for. */}
      {items ? children(items) : !error && <EmptyContent>{t('Loading…')}</EmptyContent>}
    </>
  );
}
