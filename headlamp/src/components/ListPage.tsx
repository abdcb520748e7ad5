import {
  DateLabel,
  SectionBox,
  SectionHeader,
} from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import type { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Box } from '@mui/material';
import { ReactElement, useState } from 'react';
import { Listing } from '../api/useListing';
import { timeOf } from '../model/common';
import { Loaded } from './Loaded';
import { Column, Rows, SearchField } from './Rows';

interface Props<T> {
  title: string;
  emptyMessage: string;
  listing: Listing<T>;
  columns: Column<T>[];
  /** Default: by name. */
  order?: (a: T, b: T) => number;
}

export function ListPage<T extends KubeObject>({
  title,
  emptyMessage,
  listing,
  columns,
  order = (a, b) => a.getName().localeCompare(b.getName()),
}: Props<T>): ReactElement {
  const [search, setSearch] = useState('');
  return (
    <SectionBox title={<SectionHeader title={title} />}>
      <Box display="flex" mb={2}>
        <SearchField value={search} onChange={setSearch} />
      </Box>
      <Loaded listing={listing}>
        {items => (
          <Rows
            items={[...items].sort(order)}
            keyOf={item => item.metadata.uid}
            {...{ columns, emptyMessage, search }}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}

export function ageColumn<T extends KubeObject>(label: string): Column<T> {
  return {
    label,
    sortBy: ({ metadata }) => -(timeOf(metadata.creationTimestamp) ?? 0),
    render: ({ metadata }) => <DateLabel date={metadata.creationTimestamp} format="mini" />,
  };
}
