import { expect, test } from 'vitest';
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
