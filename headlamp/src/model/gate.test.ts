import { expect, test } from 'vitest';
import { GateSpec, questionOf, recordOf, typeOf } from './gate';

test.each<[string, Omit<GateSpec, 'name'>, object]>([
  [
    'threshold',
    { promql: { query: 'up\n', threshold: {} }, when: 'workload.pods > 1' },
    { query: 'up', when: 'workload.pods > 1' },
  ],
  [
    'headroom',
    { promql: { query: 'free', headroom: { demand: 0 } } },
    { query: 'free', demand: '0' },
  ],
  [
    'tenantQuota',
    { tenantQuota: { limits: { cpu: 4, memory: '8Gi' } } },
    { tenant: 'workload.namespace', limits: 'cpu: 4, memory: 8Gi' },
  ],
  [
    'http',
    { http: { path: '/freeze', open: '!response.on' } },
    { path: '/freeze', open: '!response.on' },
  ],
  [
    'cloud',
    { cloud: { pools: [{ flavor: 'h100', instanceType: 'p5.48xlarge' }] } },
    { pools: 'h100 p5.48xlarge', uncovered: 'Hold' },
  ],
  ['cloud', { cloud: { uncovered: 'Pass' } }, { uncovered: 'Pass' }],
  ['schedule', { schedule: { mustFinish: {} } }, { mustFinish: 'before a closure' }],
  [
    'budget',
    { budget: { limits: { cpu: 9 }, per: 'Day', assume: '1h' } },
    { tenant: 'workload.namespace', limits: 'cpu: 9', per: 'Day', assume: '1h' },
  ],
  [
    'budget',
    { budget: { limits: { cpu: 9 }, per: 'Day', record: 'kept' } },
    { tenant: 'workload.namespace', limits: 'cpu: 9', per: 'Day', record: 'kept' },
  ],
  [
    'schedule',
    { schedule: { closed: [{ from: '2027-01-09', to: '2027-01-10' }] } },
    { closed: '2027-01-09 – 2027-01-10' },
  ],
  ['plugin', { plugin: { name: 'tide' } }, { plugin: 'tide' }],
])('a %s gate shows what it asks', (type, fields, question) => {
  const spec = { name: 'gate', ...fields };
  expect(typeOf(spec)).toBe(type);
  expect(Object.fromEntries(questionOf(spec))).toEqual(question);
});

test("a budget's hours are in the record that it names, or else in POLICY.GATE", () => {
  expect(recordOf('teams', { name: 'hours', budget: { per: 'Day' } })).toBe('teams.hours');
  expect(recordOf('teams', { name: 'hours', budget: { per: 'Day', record: 'kept' } })).toBe('kept');
});
