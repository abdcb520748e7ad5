// A schedule as it is written: see api/v1alpha1/schedule.go.

/** A time on the clock on some days: a window, or a closure that recurs. */
export interface Rule {
  days?: string[];
  dates?: string[];
  /** Picks one of the days in each month. The last is -1. */
  week?: number;
  from?: string;
  to?: string;
}

export interface Closure extends Rule {
  reason?: string;
}

export interface Schedule {
  timeZone?: string;
  open?: Rule[];
  closed?: Closure[];
  mustFinish?: { assume?: string; withinOpen?: boolean };
}

/** Times of day with no days are every day's, as in a window. */
export function recurs({ days, from = '' }: Closure): boolean {
  return days !== undefined || /^\d\d?:\d\d$/.test(from.trim());
}

/** Kustomize and Flux put a time after a date that has no quotes. */
export function plainDate(written: string): string {
  return written.trim().replace(/T00:00:00Z$/, '');
}

export function formatRule({ days, dates, week, from = '00:00', to = '24:00' }: Rule): string {
  const named = (dates?.map(plainDate) ?? days)?.join(', ') ?? 'every day';
  const ordinal = ['1st', '2nd', '3rd', '4th', '5th'][(week ?? 0) - 1] ?? 'last';
  const when = week ? `${ordinal} ${named} of the month` : named;
  return `${when} ${from}–${to}`;
}

export function formatClosure(closure: Closure): string {
  const { from, to, reason = '' } = closure;
  const when = recurs(closure) ? formatRule(closure) : `${from} – ${to}`;
  return `${when} ${reason}`.trim();
}

export function formatMustFinish({ mustFinish, closed }: Schedule): string | undefined {
  const ends = [closed && 'before a closure', mustFinish?.withinOpen && 'within its window'];
  return mustFinish && ends.filter(Boolean).join(', and ');
}
