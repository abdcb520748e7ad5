import { expect, test } from 'vitest';
import { entriesOf, withNamedTenants } from './GateBudget';
import { formatPeriod, UsageMetadata, usageNames } from './usage';

test('a tenant with its own limit has a row before it has used any, and the record goes first', () => {
  const recorded = [{ name: 'b', resources: { gpu: { spent: 4, limit: 15, toppedUp: 5 } } }];
  const overrides = [
    { tenant: 'b', limits: { gpu: 10 } },
    { tenant: 'a', limits: { gpu: '2k' } },
  ];
  const entries = entriesOf(
    withNamedTenants(recorded, { limits: { gpu: 100, cpu: 7 }, overrides })
  );
  expect(entries.map(({ tenant, name, left }) => `${tenant} ${name} ${left}`)).toEqual([
    'a gpu 2000',
    'a cpu 7',
    'b gpu 11',
    'b cpu 7',
  ]);
});

const usage = (stem: string, end: number): UsageMetadata => ({
  name: `${stem}.2027-01-01.${end}`,
  labels: { 'sluice.dev/period-end': String(end) },
});

test("a record's periods are listed from the latest, without those of a name that begins alike", () => {
  const all = [usage('p.g', 9), usage('p.g.h', 11), usage('p.g', 10)];
  expect(usageNames('p.g', all)).toEqual([all[2].name, all[0].name]);
});

test('a record with a very long name is found by its beginning', () => {
  const cut = usage(`${'x'.repeat(200)}-1f2e`, 9);
  expect(usageNames('x'.repeat(250), [cut, usage('x', 9)])).toEqual([cut.name]);
});

test.each([
  ['2027-01-04T23:00:00Z', '2027-01-04'],
  ['2027-01-10T23:00:00Z', '2027-01-04 – 2027-01-10'],
])('a period that ends at %s is %s in its zone', (to, days) => {
  const period = { record: 'r', timeZone: 'Europe/Berlin', from: '2027-01-03T23:00:00Z', to };
  expect(formatPeriod(period)).toBe(days);
});
