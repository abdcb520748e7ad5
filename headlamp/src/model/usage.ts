import { TenantBudget } from './GateBudget';

/** A GateUsage's spec. */
export interface Period {
  record: string;
  timeZone: string;
  from: string;
  to: string;
  tenants?: TenantBudget[];
}

export interface UsageMetadata {
  name: string;
  labels?: Record<string, string>;
}

/** Sluice cuts a record's name at 200 characters, and then drops any dots and dashes from its end. */
const longestStem = 200;

function mayBeOf(record: string, { name }: UsageMetadata): boolean {
  // The name ends in the period's first day and its end: see internal/meter/ended.go.
  const stem = name.split('.').slice(0, -2).join('.');
  if (record.length <= longestStem) {
    return stem === record;
  }
  return stem.startsWith(record.slice(0, longestStem).replace(/[.-]+$/, ''));
}

/** The names of the GateUsages that may be a record's, the latest first. */
export function usageNames(record: string, all: UsageMetadata[]): string[] {
  const endOf = ({ labels }: UsageMetadata): number => Number(labels?.['sluice.dev/period-end']);
  return all
    .filter(it => mayBeOf(record, it))
    .sort((a, b) => endOf(b) - endOf(a))
    .map(({ name }) => name);
}

/** Its first and last day, in its own zone. */
export function formatPeriod({ from, to, timeZone }: Period): string {
  const day = (time: number): string => new Date(time).toLocaleDateString('sv-SE', { timeZone });
  try {
    const first = day(Date.parse(from));
    const last = day(Date.parse(to) - 1);
    return first === last ? first : `${first} – ${last}`;
  } catch {
    return `${from} – ${to}`;
  }
}
