import { expect, test } from 'vitest';
import { resource } from './fixtures';
import { GateSpec, PauseSpec } from './gate';
import { GatePolicy } from './GatePolicy';
import { dueIn, pauseOf } from './pause';
import { Workload } from './Workload';

const jobs = 'workload.priority < 0';
const threshold = { promql: { query: 'heat', threshold: { below: 85 } } };
const headroom = { promql: { query: 'free', headroom: { demand: 1 } } };
const own = { jobs, after: '0s', rate: { workloads: 10, per: '5m' } };

test.each<[string, Omit<GateSpec, 'name'>, PauseSpec | undefined]>([
  ['a gate pauses nothing unless it says so', threshold, undefined],
  [
    'a threshold pauses one a minute',
    { ...threshold, pause: { jobs } },
    { jobs, after: '30s', rate: { workloads: 1, per: '1m' } },
  ],
  ['a headroom has no rate', { ...headroom, pause: { jobs } }, { jobs, after: '30s' }],
  ['a schedule has no rate', { schedule: {}, pause: { jobs } }, { jobs, after: '30s' }],
  ["a gate's own terms beat the defaults", { ...threshold, pause: own }, own],
])('%s', (_, fields, expected) => {
  expect(pauseOf({ name: 'gate', ...fields })).toEqual(expected);
});

test("due jobs keep the gate's order, and go by the job's name where that is known", () => {
  const ownerReferences = [{ controller: true, kind: 'Job', name: 'train' }];
  const known = new Workload(resource('job-train-1', {}, { namespace: 'a', ownerReferences }));
  expect(dueIn({ due: 5, dueWorkloads: ['b/job-train-1', 'a/job-train-1'] }, [known])).toEqual({
    jobs: [
      { namespace: 'b', name: 'job-train-1', label: 'b/job-train-1' },
      { namespace: 'a', name: 'job-train-1', label: 'a/train' },
    ],
    more: 3,
  });
});

test.each<[string, object, boolean]>([
  ['in Enforce mode', { spec: {} }, false],
  ['in Shadow mode', { spec: { mode: 'Shadow' } }, true],
  ['on its last valid version', { status: { lastValid: { inForce: true, spec: {} } } }, true],
])('whether a policy %s only reports pauses', (_, fields, expected) => {
  expect(new GatePolicy(resource('p', fields)).onlyReportsPauses).toBe(expected);
});
