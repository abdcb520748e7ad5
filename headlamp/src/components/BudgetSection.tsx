import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement, useState } from 'react';
import { useListing } from '../api/useListing';
import { formatHours } from '../model/format';
import { BudgetEntry, GateBudget } from '../model/GateBudget';
import { Loaded } from './Loaded';
import { Column, Rows, SearchField } from './Rows';

/** Few enough to take in without a search. */
const few = 10;

export function BudgetSection({ record, gate }: { record: string; gate: string }): ReactElement {
  const { t } = useTranslation();
  const [search, setSearch] = useState('');
  const records = useListing(GateBudget, [], `metadata.name=${record}`);
  const hours = (label: string, field: 'spent' | 'promised' | 'left'): Column<BudgetEntry> => ({
    label,
    text: ({ [field]: amount, resource }) =>
      amount === undefined ? '-' : formatHours(amount, resource),
    sortBy: entry => entry[field] ?? 0,
  });
  const entries = records.items?.[0]?.entries ?? [];
  return (
    <SectionBox title={t('Budget {{gate}}, in hours', { gate })}>
      {entries.length > few && (
        <Box display="flex" mb={2}>
          <SearchField value={search} onChange={setSearch} />
        </Box>
      )}
      <Loaded listing={records}>
        {() => (
          <Rows
            items={entries}
            keyOf={({ tenant, resource }) => `${tenant} ${resource}`}
            search={entries.length > few ? search : ''}
            emptyMessage={t('No tenant has used any of this period.')}
            columns={[
              { label: t('Tenant'), text: ({ tenant }) => tenant },
              { label: t('Resource'), text: ({ resource }) => resource },
              hours(t('Spent'), 'spent'),
              hours(t('Promised'), 'promised'),
              hours(t('Left'), 'left'),
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
