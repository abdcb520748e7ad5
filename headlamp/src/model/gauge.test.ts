import { expect, test } from 'vitest';
import { GateSpec, GateStatus } from './gate';
import { Gauge, gaugeOf } from './gauge';

function gauge(status: Partial<GateStatus>, spec: Partial<GateSpec> = {}): Gauge {
  return gaugeOf({
    spec: { name: 'gate', ...spec },
    status: { name: 'gate', state: 'Open', ...status },
  })!;
}

test('no value gives no bar, where 0 gives an empty one', () => {
  expect(gauge({ upper: 85 })).toBeUndefined();
  expect(gauge({ value: 0, upper: 85 })).toMatchObject({ value: '0', valueAt: 0 });
});

test('a value is drawn to scale with its bound', () => {
  const { valueAt, boundsAt } = gauge({ value: 4, upper: 16 });
  expect(valueAt / boundsAt[0]).toBeCloseTo(0.25);
});

test('a bound in binary units is compared in bytes, and the value takes the unit', () => {
  const { value, valueAt, boundsAt } = gauge(
    { value: 2 ** 35, upper: 2 ** 36 },
    { tenantQuota: { limits: { memory: '64Gi' } } }
  );
  expect(value).toBe('32Gi');
  expect(valueAt / boundsAt[0]).toBeCloseTo(0.5);
});

test('a range has a tick on each side of a value inside it', () => {
  const { valueAt, boundsAt } = gauge({ value: -5, lower: -10, upper: 30 });
  expect(boundsAt).toHaveLength(2);
  expect(boundsAt[0]).toBeLessThan(valueAt);
  expect(boundsAt[1]).toBeGreaterThan(valueAt);
});

test('a closed gate with hysteresis shows both its bounds', () => {
  const spec = { promql: { query: 'heat', threshold: { below: 85, hysteresis: 7 } } };
  expect(gauge({ value: 80, upper: 78 }, spec)).toMatchObject({
    closesAt: '85',
    boundsAt: { length: 2 },
  });
  expect(gauge({ value: 80, upper: 85 }, spec)).toMatchObject({
    closesAt: undefined,
    boundsAt: { length: 1 },
  });
});

test('claims against a limit are drawn on top of what is used', () => {
  const { claimed, claimedAt, boundsAt } = gauge({
    value: 60,
    claimed: 40,
    upper: 100,
  });
  expect(claimed).toBe('40');
  expect(claimedAt).toBeCloseTo(boundsAt[0]);
});

test.each([
  [20, 5, '15', 0.75],
  [20, 30, '0', 0],
  [0, 0, '0', 0],
  [-3, 0, '-3', 0],
])('headroom of %d with %d claimed leaves %s', (value, claimed, left, valueAt) => {
  expect(
    gauge({ value, claimed }, { promql: { query: 'free', headroom: { demand: 1 } } })
  ).toMatchObject({
    value: left,
    valueAt,
    boundsAt: [],
  });
});

test('everything stays on the bar', () => {
  for (const value of [-1e9, -1, 0, 1e-9, 85, 1e18]) {
    for (const upper of [undefined, 0, -40, 1e15]) {
      const { valueAt, claimedAt, boundsAt } = gauge({ value, upper });
      expect([valueAt, claimedAt, ...boundsAt].filter(at => !(at >= 0 && at <= 1))).toEqual([]);
    }
  }
});
