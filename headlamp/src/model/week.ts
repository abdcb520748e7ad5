// A schedule laid out on a week. It reads times as providers/schedule does.
import { Closure, plainDate, recurs, Rule, Schedule } from './schedule';

/** Minutes on the wall clock, from Monday's midnight. */
export type Stretch = [from: number, to: number];

export interface Week {
  /** Monday's first, each as its midnight in UTC. */
  dates: Date[];
  open: Stretch[];
  closed: Stretch[];
  /** It is outside any week but the present one. */
  now: number;
}

export const minutesPerDay = 24 * 60;
const minutesPerWeek = 7 * minutesPerDay;
const minute = 60_000;
const weekdays = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
/** 1970 began on a Thursday. */
const firstMonday = 4 * minutesPerDay;

/** What a zone's clocks show at a time, in minutes since they showed 1970. */
function wallMinutes(time: number, timeZone: string): number {
  // Sweden writes dates as ISO 8601 does.
  const shown = new Date(time).toLocaleString('sv-SE', { timeZone });
  return Date.parse(`${shown.replace(' ', 'T')}Z`) / minute;
}

/** What a closure's time can mean. One with seconds and a Z may be a local one that Kustomize rewrote. */
function readingsOf(written: string, timeZone: string): number[] {
  const text = written
    .trim()
    .replace(' ', 'T')
    .replace(/T(\d):/, 'T0$1:');
  if (!/T.*(Z|[+-]\d\d:\d\d)$/.test(text)) {
    return [Date.parse(text.includes('T') ? `${text}Z` : text) / minute];
  }
  const time = Date.parse(text);
  const exact = wallMinutes(time, timeZone);
  return /T\d\d:\d\d:[\d.]+Z$/.test(text) ? [exact, time / minute] : [exact];
}

function singleStretch({ from = '', to = '' }: Closure, timeZone: string, monday: number): Stretch {
  const first = Math.min(...readingsOf(from, timeZone));
  const last = Math.max(...readingsOf(to, timeZone));
  return [first - monday, last - monday];
}

function minuteOf(clock: string): number {
  const [hours, minutes] = clock.split(':').map(Number);
  return hours * 60 + minutes;
}

function dateOf(monday: number, day: number): Date {
  return new Date((monday + day * minutesPerDay) * minute);
}

function beginsOn({ days, dates, week }: Rule, date: Date): boolean {
  if (dates) {
    return dates.map(plainDate).includes(date.toISOString().slice(0, 10));
  }
  const weekday = weekdays[date.getUTCDay()];
  if (days && !days.some(day => day.toLowerCase().startsWith(weekday))) {
    return false;
  }
  if (week === -1) {
    const weekLater = new Date(date.getTime() + minutesPerWeek * minute);
    return weekLater.getUTCMonth() !== date.getUTCMonth();
  }
  return !week || week === Math.ceil(date.getUTCDate() / 7);
}

function ruleStretches(rule: Rule, monday: number): Stretch[] {
  const from = minuteOf(rule.from || '00:00');
  const to = minuteOf(rule.to || '24:00');
  const end = to < from ? to + minutesPerDay : to;
  // The night of the Sunday before goes on into Monday.
  return [-1, 0, 1, 2, 3, 4, 5, 6]
    .filter(day => beginsOn(rule, dateOf(monday, day)))
    .map(day => [day * minutesPerDay + from, day * minutesPerDay + end]);
}

/** The week that a time is in, or a later one. Undefined if the browser cannot read the schedule. */
export function weekOf(schedule: Schedule, time: number, weeksAhead = 0): Week | undefined {
  const { timeZone = 'UTC', open = [{}], closed = [] } = schedule;
  try {
    const wall = wallMinutes(time, timeZone);
    const weeks = Math.floor((wall - firstMonday) / minutesPerWeek) + weeksAhead;
    const monday = firstMonday + weeks * minutesPerWeek;
    return {
      dates: weekdays.map((_, day) => dateOf(monday, day)),
      open: open.flatMap(rule => ruleStretches(rule, monday)),
      closed: closed.flatMap(it =>
        recurs(it) ? ruleStretches(it, monday) : [singleStretch(it, timeZone, monday)]
      ),
      now: wall - monday,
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
