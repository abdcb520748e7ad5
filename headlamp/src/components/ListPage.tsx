import {
  EmptyContent,
  ResourceListView,
  ResourceTableColumn,
  ResourceTableProps,
  SectionBox,
  SectionHeader,
} from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import type { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Paper } from '@mui/material';
import { ReactElement } from 'react';
import { Listing } from '../api/useListing';
import { Health } from '../model/common';
import { HealthLabel } from './labels';
import { Loaded } from './Loaded';

interface Props<T> {
  title: string;
  emptyMessage: string;
  listing: Listing<T>;
  /** Headlamp redraws a cell only when its getValue changes, so that must cover all it shows. */
  columns: ResourceTableProps<T>['columns'];
}

export function ListPage<T extends KubeObject>({
  title,
  emptyMessage,
  listing,
  columns,
}: Props<T>): ReactElement {
  if (!listing.items?.length) {
    return (
      <SectionBox title={<SectionHeader title={title} />}>
        <Loaded listing={listing}>
          {() => (
            <Paper variant="outlined">
              <EmptyContent>{emptyMessage}</EmptyContent>
            </Paper>
          )}
        </Loaded>
      </SectionBox>
    );
  }
  return (
    <ResourceListView
      // Headlamp draws the headings once, and translations arrive after the first render.
      key={title}
      id={`sluice-${listing.kind.apiName}`}
      title={title}
      data={listing.items}
      columns={columns}
      enableRowSelection={false}
    />
  );
}

export function healthColumn<T extends { health: Health }>(
  label: string,
  condition: 'Active' | 'Ready'
): ResourceTableColumn<T> {
  return {
    id: 'status',
    label,
    gridTemplate: 'max-content',
    getValue: ({ health }) => `${health.state} ${health.message ?? ''}`,
    render: ({ health }) => <HealthLabel health={health} condition={condition} />,
  };
}
