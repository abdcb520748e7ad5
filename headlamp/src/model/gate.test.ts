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
  [
    'schedule',
    {
      schedule: {
        open: [{ days: ['Sat', 'Sun'] }, { dates: ['2027-01-01T00:00:00Z'], from: '08:00' }],
        mustFinish: { withinOpen: true },
      },
    },
    { open: 'Sat, Sun 00:00–24:00\n2027-01-01 08:00–24:00', mustFinish: 'within its window' },
  ],
  [
    'schedule',
    {
      schedule: {
        closed: [
          { days: ['Tue'], week: 2, to: '14:00', reason: 'patching' },
          { days: ['Fri'], week: -1 },
          { from: '12:00', to: '13:00' },
        ],
        mustFinish: {},
      },
    },
    {
      closed:
        '2nd Tue of the month 00:00–14:00 patching\nlast Fri of the month 00:00–24:00\nevery day 12:00–13:00',
      mustFinish: 'before a closure',
    },
  ],
  [
    'tenantQuota',
    {
      tenantQuota: {
        limits: { gpu: 8, jobs: 2 },
        overrides: [{ tenant: 'vision', limits: { gpu: 16 } }],
        weights: [
          { limit: 'gpu', resource: 'nvidia.com/gpu', flavor: 'h100', weight: 3 },
          { limit: 'gpu', resource: 'nvidia.com/gpu' },
        ],
      },
    },
    {
      tenant: 'workload.namespace',
      limits: 'gpu: 8, jobs: 2',
      overrides: 'vision has gpu: 16',
      weights: 'gpu: nvidia.com/gpu on h100 × 3\ngpu: nvidia.com/gpu × 1',
    },
  ],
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
