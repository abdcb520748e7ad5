import { expect, test } from 'vitest';
import { Closure } from './schedule';
import { minutesPerDay, onDay, weekOf } from './week';

const hours = (stretches: number[][]): number[][] => stretches.map(it => it.map(at => at / 60));
const fridayNoon = Date.UTC(2027, 0, 8, 11);

test('now and the closures are placed by the clocks of the zone', () => {
  const closed = [
    { from: '2027-01-09T08:00', to: '2027-01-09T13:00Z' },
    { from: '2027-01-10', to: '2027-02-01' },
    { from: '2026-01-09', to: '2026-01-10' },
  ];
  const week = weekOf({ timeZone: 'Europe/Berlin', closed }, fridayNoon)!;
  expect(week.now).toBe(4 * minutesPerDay + 12 * 60);
  expect([4, 5, 6].map(day => hours(onDay(week.closed, day)))).toEqual([[], [[8, 14]], [[0, 24]]]);
  expect(hours(onDay(week.open, 2))).toEqual([[0, 24]]);
});

test("Sunday's night goes on into Monday", () => {
  const { open } = weekOf({ open: [{ days: ['sunday'], from: '22:00', to: '6:00' }] }, fridayNoon)!;
  expect([6, 0, 1].map(day => hours(onDay(open, day)))).toEqual([[[22, 24]], [[0, 6]], []]);
});

test('an unknown zone gives no week', () => {
  expect(weekOf({ timeZone: 'Berlin' }, fridayNoon)).toBeUndefined();
});

test('a window with dates is open on those alone', () => {
  const open = [{ dates: ['2027-01-05', '2027-01-07T00:00:00Z', '2027-01-13'], from: '20:00' }];
  const week = weekOf({ open }, fridayNoon)!;
  expect(hours(week.open)).toEqual([
    [44, 48],
    [92, 96],
  ]);
});

// The hours count from Monday, 4 January 2027, or from a later Monday.
test.each<[string, Closure, number, number[][]]>([
  ['the first Tuesday', { days: ['Tue'], week: 1, from: '08:00', to: '14:00' }, 0, [[32, 38]]],
  ['the second Tuesday, not yet', { days: ['Tue'], week: 2 }, 0, []],
  ['the second Tuesday', { days: ['Tue'], week: 2 }, 1, [[24, 48]]],
  ['the last Friday, not yet', { days: ['Fri'], week: -1 }, 2, []],
  ['the last Friday', { days: ['Fri'], week: -1 }, 3, [[96, 120]]],
  [
    'the night of the fifth Sunday',
    { days: ['Sun'], week: 5, from: '23:00', to: '2:00' },
    4,
    [[-1, 2]],
  ],
  ['the end of a day', { from: '2027-01-04T8:00', to: '2027-01-04T24:00' }, 0, [[8, 24]]],
  [
    'both readings of a Z',
    { from: '2027-01-04T08:00:00Z', to: '2027-01-04T10:00:00Z' },
    0,
    [[8, 11]],
  ],
  [
    'one reading of +00:00',
    { from: '2027-01-04T08:00:00+00:00', to: '2027-01-04T10:00Z' },
    0,
    [[9, 11]],
  ],
])('a closure for %s', (_, closure, weeksAhead, expected) => {
  const week = weekOf({ timeZone: 'Europe/Berlin', closed: [closure] }, fridayNoon, weeksAhead)!;
  expect(hours(week.closed)).toEqual(expected);
});

test('times of day alone close every day', () => {
  const { closed } = weekOf({ closed: [{ from: '12:00', to: '13:00' }] }, fridayNoon)!;
  expect([0, 6].map(day => hours(onDay(closed, day)))).toEqual([[[12, 13]], [[12, 13]]]);
});
