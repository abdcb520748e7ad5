import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { formatHours } from '../model/format';
import { BudgetEntry } from '../model/GateBudget';
import { resourceOf, TenantLimits } from '../model/tenants';
import { Aside } from './labels';
import { Column } from './Rows';

type Amount = 'spent' | 'promised' | 'left' | 'limit';

/** The columns that the present period and the past ones share. */
export function useBudgetColumns(
  budget: TenantLimits
): Record<Amount | 'tenant' | 'name', Column<BudgetEntry>> {
  const { t } = useTranslation();
  const show = (amount: number | undefined, limit: string): string =>
    amount === undefined ? '-' : formatHours(amount, resourceOf(budget, limit));
  const hours = (label: string, field: Amount): Column<BudgetEntry> => ({
    label,
    text: entry => show(entry[field], entry.name),
    sortBy: entry => entry[field] ?? 0,
  });
  return {
    tenant: { label: t('Tenant'), text: ({ tenant }) => tenant, long: true },
    name: { label: t('Hours of'), text: ({ name }) => name },
    spent: hours(t('Spent'), 'spent'),
    promised: hours(t('Promised'), 'promised'),
    left: hours(t('Left'), 'left'),
    limit: {
      ...hours(t('Limit'), 'limit'),
      render: ({ limit, toppedUp, name }) => (
        <>
          {show(limit, name)}
          {!!toppedUp && (
            <Aside>{t('of which {{hours}} topped up', { hours: show(toppedUp, name) })}</Aside>
          )}
        </>
      ),
    },
  };
}
