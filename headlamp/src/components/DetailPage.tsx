import { Router, useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { MainInfoSection, NameValueTableRow } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import type { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Box } from '@mui/material';
import { ReactElement, ReactNode } from 'react';
import { useParams } from 'react-router-dom';
import { Listing } from '../api/useListing';
import { named } from '../model/common';
import { Loaded } from './Loaded';
import { Notice } from './Notice';

interface Props<T> {
  listing: Listing<T>;
  banner?: (item: T) => ReactNode;
  facts: (item: T) => NameValueTableRow[];
  children: (item: T) => ReactNode;
}

/**
 * The page of the object that the URL names. It is taken from a listing, because Headlamp's
 * watch of a single object misses its creation and deletion.
 */
export function DetailPage<T extends KubeObject>({
  listing,
  banner,
  facts,
  children,
}: Props<T>): ReactElement {
  const { t } = useTranslation();
  const { name } = useParams<{ name: string }>();
  const item = named(listing.items, name);
  if (!item) {
    return (
      <Box p={2}>
        <Loaded listing={listing}>
          {() => (
            <Notice severity="info">
              {t('There is no {{kind}} named {{name}}.', { kind: listing.kind.kind, name })}
            </Notice>
          )}
        </Loaded>
      </Box>
    );
  }
  return (
    <Box pb={4}>
      <MainInfoSection
        resource={item}
        backLink={Router.createRouteURL(item.listRoute)}
        headerSection={banner?.(item)}
        extraInfo={facts(item)}
      />
      {children(item)}
    </Box>
  );
}
