import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box, Typography } from '@mui/material';
import { ReactElement } from 'react';
import { overridesCrd } from '../api/overrides';
import { useListing } from '../api/useListing';
import { useMay } from '../api/useMay';
import { GateSpec, recordOf } from '../model/gate';
import { BudgetEntry, entriesOf, GateBudget, withNamedTenants } from '../model/GateBudget';
import { formatLimits } from '../model/tenants';
import { Bar } from './Bar';
import { Loaded } from './Loaded';
import { PastPeriods } from './PastPeriods';
import { Rows, SearchField } from './Rows';
import { TopUpButton } from './TopUpButton';
import { useBudgetColumns } from './useBudgetColumns';
import { useKept } from './useKept';

/** Few enough to take in without a search. */
const few = 10;

export function BudgetSection({ policy, spec }: { policy: string; spec: GateSpec }): ReactElement {
  const { t } = useTranslation();
  const { name: gate } = spec;
  const budget = spec.budget ?? { limits: undefined };
  const record = recordOf(policy, spec);
  const [search, setSearch] = useKept(`${record} search`, '');
  const records = useListing(GateBudget, [], `metadata.name=${record}`);
  const mayTopUp = useMay('create', overridesCrd);
  const { tenant, name, spent, promised, left, limit } = useBudgetColumns(budget);
  const { tenants = [], periodEnd } = records.items?.[0] ?? {};
  const entries = entriesOf(withNamedTenants(tenants, budget));
  const use = (entry: BudgetEntry): ReactElement | undefined =>
    entry.limit === undefined ? undefined : (
      <Box display="flex" alignItems="center" gap={2}>
        <TenantBar entry={entry} limit={entry.limit} />
        {mayTopUp && periodEnd && (
          <TopUpButton {...{ policy, gate, periodEnd }} tenant={entry.tenant} limit={entry.name} />
        )}
      </Box>
    );
  return (
    <SectionBox title={t('Budget of gate {{gate}}', { gate })}>
      <Typography variant="body2" mb={2} sx={{ overflowWrap: 'anywhere' }}>
        {periodEnd && t('It renews at {{time}}.', { time: Utils.localeDate(periodEnd) })}{' '}
        {budget.limits
          ? t('A tenant with no row has {{limits}}.', { limits: formatLimits(budget.limits) })
          : t('A tenant with no row has no limit.')}
      </Typography>
      {entries.length > few && (
        <Box display="flex" mb={2}>
          <SearchField value={search} onChange={setSearch} />
        </Box>
      )}
      <Loaded listing={records}>
        {() => (
          <Rows
            keptAs={record}
            items={entries}
            keyOf={entry => `${entry.tenant} ${entry.name}`}
            search={entries.length > few ? search : ''}
            emptyMessage={t('No tenant has used any of this period.')}
            columns={[tenant, name, spent, promised, left, limit, { label: t('Use'), render: use }]}
          />
        )}
      </Loaded>
      <PastPeriods key={record} record={record} budget={budget} />
    </SectionBox>
  );
}

function TenantBar({ entry, limit }: { entry: BudgetEntry; limit: number }): ReactElement {
  const { tenant, name, spent, promised } = entry;
  const taken = spent + promised;
  const span = Math.max(limit, taken) || 1;
  return (
    <Box flex="1 1 auto" minWidth="8rem">
      <Bar
        label={`${tenant} ${name}`}
        state={taken < limit ? 'Open' : 'Closed'}
        valueAt={spent / span}
        claimedAt={taken / span}
        boundsAt={taken > limit ? [limit / span] : []}
      />
    </Box>
  );
}
