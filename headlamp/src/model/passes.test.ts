import { expect, test } from 'vitest';
import { resource } from './fixtures';
import { GateOverride } from './GateOverride';
import { passesOf } from './passes';
import { Workload } from './Workload';

const containers = [{ resources: { requests: { memory: '1Gi' } } }];
const podSets = [{ count: 2, template: { spec: { containers } } }];
const workload = new Workload(resource('train', { spec: { podSets } }, { uid: 'u' }));
const sized = (pods: number, memory: string): object => ({
  job: { uid: 'u', size: { pods, requests: { memory } } },
});

test.each<[string, object, number, boolean]>([
  ['of any size', {}, 1, true],
  ['of its size, in other units', sized(2, '2Gi'), 1, true],
  ['with fewer pods', sized(1, '2Gi'), 1, false],
  ['with less memory', sized(2, '2G'), 1, false],
  ['for one policy', { policy: 'p' }, 1, false],
  ['for one gate', { gates: ['heat'] }, 1, false],
  ['for another job', { job: { uid: 'v' } }, 0, false],
])('whether a job with a pass %s needs no other', (_, fields, count, complete) => {
  const spec = { job: { uid: 'u' }, gates: ['*'], ...fields };
  const passes = passesOf(workload, [new GateOverride(resource('pass', { spec }))]);
  expect([passes.all.length, passes.complete]).toEqual([count, complete]);
});

test('a pass that has ended does not count', () => {
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'Ended' }] };
  const ended = new GateOverride(resource('pass', { spec: { job: { uid: 'u' } }, status }));
  expect(passesOf(workload, [ended]).all).toEqual([]);
});
