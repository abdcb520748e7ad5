import { SectionBox, SectionHeader } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import type { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { Listing } from '../api/useListing';
import { timeOf } from '../model/common';
import { Loaded } from './Loaded';
import { Column, Rows, SearchField } from './Rows';
import { Age } from './time';
import { useKept } from './useKept';

interface Props<T> {
  title: string;
  emptyMessage: string;
  listing: Listing<T>;
  columns: Column<T>[];
}

export function ListPage<T extends KubeObject>({
  title,
  emptyMessage,
  listing,
  columns,
}: Props<T>): ReactElement {
  const [search, setSearch] = useKept('search', '');
  return (
    <SectionBox title={<SectionHeader title={title} />}>
      <Box display="flex" mb={2}>
        <SearchField value={search} onChange={setSearch} />
      </Box>
      <Loaded listing={listing}>
        {items => (
          <Rows
            keptAs="list"
            items={[...items].sort((a, b) => a.getName().localeCompare(b.getName()))}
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
    render: ({ metadata }) => <Age time={timeOf(metadata.creationTimestamp)} />,
  };
}
