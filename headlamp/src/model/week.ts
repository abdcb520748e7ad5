export interface Schedule {
  timeZone?: string;
  open?: { days?: string[]; from?: string; to?: string }[];
  closed?: { from: string; to: string; reason?: string }[];
  mustFinish?: { assume?: string };
}

/** Minutes on the wall clock, from Monday's midnight. */
export type Stretch = [from: number, to: number];

export interface Week {
  open: Stretch[];
  closed: Stretch[];
  now: number;
}

export const minutesPerDay = 24 * 60;
const minutesPerWeek = 7 * minutesPerDay;
const days = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
/** 1970 began on a Thursday. */
const firstMonday = 4 * minutesPerDay;

/** What a zone's clocks show at a time, in minutes since they showed 1970. */
function wallMinutes(time: number, timeZone: string): number {
  // Sweden writes dates as ISO 8601 does.
  const shown = new Date(time).toLocaleString('sv-SE', { timeZone });
  return Date.parse(`${shown.replace(' ', 'T')}Z`) / 60_000;
}

function closureMinutes(written: string, timeZone: string): number {
  const text = written.trim().replace(' ', 'T');
  if (/T.*(Z|[+-]\d\d:\d\d)$/.test(text)) {
    return wallMinutes(Date.parse(text), timeZone);
  }
  return Date.parse(text.includes('T') ? `${text}Z` : text) / 60_000;
}

function minuteOf(clock: string): number {
  const [hours, minutes] = clock.split(':').map(Number);
  return hours * 60 + minutes;
}

function openStretches({ open = [{}] }: Schedule): Stretch[] {
  return open.flatMap(({ days: named = days, from = '00:00', to = '24:00' }) => {
    const length = (minuteOf(to) - minuteOf(from) + minutesPerDay) % minutesPerDay || minutesPerDay;
    return named.flatMap(day => {
      const start = days.indexOf(day.slice(0, 3).toLowerCase()) * minutesPerDay + minuteOf(from);
      // Sunday's night goes on into Monday.
      return [start, start - minutesPerWeek].map((at): Stretch => [at, at + length]);
    });
  });
}

/** The week that a time is in. Undefined if the browser does not know the zone. */
export function weekOf(schedule: Schedule, time: number): Week | undefined {
  const { timeZone = 'UTC', closed = [] } = schedule;
  try {
    const wall = wallMinutes(time, timeZone);
    const now = (wall - firstMonday) % minutesPerWeek;
    const inWeek = (written: string): number => closureMinutes(written, timeZone) - (wall - now);
    return {
      open: openStretches(schedule),
      closed: closed.map(({ from, to }) => [inWeek(from), inWeek(to)]),
      now,
    };
  } catch {
    return undefined;
  }
}

/** The parts of stretches that are on one day, in minutes from its midnight. */
export function onDay(stretches: Stretch[], day: number): Stretch[] {
  const clip = (at: number): number =>
    Math.round(Math.min(minutesPerDay, Math.max(0, at - day * minutesPerDay)));
  return stretches.map(([from, to]): Stretch => [clip(from), clip(to)]).filter(([a, b]) => a < b);
}
