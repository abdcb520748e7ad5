import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, Stack, Typography } from '@mui/material';
import { ReactElement, useState } from 'react';
import { usePastPeriods } from '../api/usePastPeriods';
import { entriesOf } from '../model/GateBudget';
import { TenantLimits } from '../model/tenants';
import { formatPeriod, Period } from '../model/usage';
import { Notice } from './Notice';
import { Rows, SearchField } from './Rows';
import { SmallButton } from './SmallButton';
import { useBudgetColumns } from './useBudgetColumns';

interface Props {
  record: string;
  budget: TenantLimits;
}

export function PastPeriods({ record, budget }: Props): ReactElement {
  const { t } = useTranslation();
  const { loaded, loading, failure, loadMore } = usePastPeriods(record);
  return (
    <Stack role="group" aria-label={t('Past periods')} gap={1} my={2}>
      {loaded && (
        <Typography component="h3" fontWeight="bold">
          {t('Past periods')}
        </Typography>
      )}
      {loaded && <PeriodRows periods={loaded.periods} budget={budget} />}
      {failure && (
        <Notice severity={failure.status === 403 ? 'warning' : 'error'}>
          {failure.status === 403
            ? t('You may not get and list gateusages.sluice.dev.')
            : failure.message}
        </Notice>
      )}
      {loaded?.rest.length !== 0 && (
        <div>
          <SmallButton disabled={loading} onClick={loadMore}>
            {loaded ? t('Show earlier periods') : t('Show past periods')}
          </SmallButton>
        </div>
      )}
    </Stack>
  );
}

function PeriodRows({
  periods,
  budget,
}: {
  periods: Period[];
  budget: TenantLimits;
}): ReactElement {
  const { t } = useTranslation();
  const [search, setSearch] = useState('');
  const { tenant, name, spent, limit } = useBudgetColumns(budget);
  const rows = periods.flatMap(period => {
    const days = formatPeriod(period);
    return entriesOf(period.tenants ?? []).map(entry => ({ ...entry, days, to: period.to }));
  });
  return (
    <>
      {rows.length > 0 && (
        <Box display="flex">
          <SearchField value={search} onChange={setSearch} />
        </Box>
      )}
      <Rows
        items={rows}
        keyOf={row => `${row.to} ${row.tenant} ${row.name}`}
        search={search}
        emptyMessage={t('No period with any use has ended yet.')}
        columns={[{ label: t('Period'), text: row => row.days }, tenant, name, spent, limit]}
      />
    </>
  );
}
