import { expect, test } from 'vitest';
import { AdmissionCheck } from './AdmissionCheck';
import { ClusterQueue } from './ClusterQueue';
import { resource } from './fixtures';
import { LocalQueue } from './LocalQueue';
import { faultsIn, Wait, waitOf, waitsOf } from './waiting';
import { Workload } from './Workload';

const at = (minute: number): number => Date.UTC(2027, 0, 5, 9, minute);
const stamp = (minute: number): string => new Date(at(minute)).toISOString();
const now = at(30);
const condition = (type: string, minute: number, status = 'True'): object => ({
  type,
  status,
  lastTransitionTime: stamp(minute),
});

const heat = {
  policy: 'p',
  gate: 'heat',
  state: 'Closed',
  reason: 'OutOfBounds',
  text: '91; eta: noon',
};
const decided = (reason: string, more: object = {}): object => ({
  type: 'sluice.dev/Decision',
  reason,
  message: JSON.stringify({
    version: 1,
    checks: [{ name: 'training', policy: 'p', next: 'It starts when this clears' }],
    reservedAt: stamp(20),
    heldSince: stamp(5),
    holds: [heat],
    ...more,
  }),
});
const entry = { name: 'training', state: 'Pending', message: 'as it is' };
const quota = condition('QuotaReserved', 20);
const delay = { requeueState: { requeueAt: stamp(35) } };

function workload(conditions: object[], status: object = {}, spec?: object): Workload {
  const fields = { spec, status: { conditions, admissionChecks: [entry], ...status } };
  return new Workload(resource('job', fields, { namespace: 'a' }));
}

const wait = (...args: Parameters<typeof workload>): Wait | undefined =>
  waitOf(workload(...args), () => [], now);

test('a reserved Workload waits on each check that is not Ready', () => {
  const admissionChecks = [
    entry,
    { name: 'done', state: 'Ready' },
    { name: 'nodes', state: 'Pending', message: 'eta: 5m' },
  ];
  expect(wait([quota, decided('Held')], { admissionChecks })).toMatchObject({
    stage: 'Held',
    since: at(5),
    holds: [
      {
        check: 'training',
        reasons: [{ gate: 'heat', text: '91; eta: noon' }],
        next: 'It starts when this clears',
      },
      { check: 'nodes', reasons: [{ text: 'eta: 5m' }] },
    ],
  });
});

test.each([
  ['no Decision', []],
  ['one of another reservation', [decided('Held', { reservedAt: stamp(10) })]],
  ['one of a later version', [decided('Held', { version: 2 })]],
  ['a malformed one', [decided('Held', { holds: [null, { gate: {} }], checks: 7 })]],
])('with %s, the message is shown as it is', (_, conditions) => {
  expect(wait([quota, ...conditions])?.holds).toEqual([
    { check: 'training', reasons: [{ text: 'as it is' }] },
  ]);
});

test.each<[string, Parameters<typeof workload>]>([
  ['waits for quota', [[]]],
  ['is admitted', [[quota, condition('Admitted', 21)]]],
  ['is finished', [[quota, condition('Finished', 21)]]],
  ['is deactivated', [[quota], {}, { active: false }]],
  ['is rejected', [[quota], { admissionChecks: [entry, { name: 'other', state: 'Rejected' }] }]],
  ['was woken', [[decided('AwaitingQuota')]]],
  ['backs off since its pods were not ready', [[], delay]],
  [
    'has run since it was held',
    [
      [condition('Admitted', 10, 'False'), decided('BackingOff')],
      { ...delay, accumulatedPastExecutionTimeSeconds: 9 },
    ],
  ],
])('no check holds a Workload that %s', (_, args) => {
  expect(wait(...args)).toBeUndefined();
});

test('a backoff keeps its reason when Kueue wipes the entries', () => {
  expect(
    wait([decided('BackingOff', { attempts: 2 })], { ...delay, admissionChecks: [] })
  ).toMatchObject({
    stage: 'BackingOff',
    retryAt: at(35),
    attempts: 2,
    holds: [{ reasons: [{ gate: 'heat' }] }],
  });
});

test('a parked Workload is listed for as long as its Retry stands', () => {
  expect(
    wait([decided('Parked')], { admissionChecks: [{ ...entry, state: 'Retry' }] })
  ).toMatchObject({ stage: 'Parked', retryAt: undefined });
});

test('a Workload that is queued behind a closed gate waits, until it has quota or starts', () => {
  const queued = decided('Queued', {
    reservedAt: undefined,
    heldSince: undefined,
    queuedSince: stamp(7),
  });
  expect(wait([queued])).toMatchObject({
    stage: 'Queued',
    since: at(7),
    retryAt: undefined,
    holds: [{ check: 'training', reasons: [{ gate: 'heat' }] }],
  });
  expect(wait([queued, quota])?.stage).toBe('Held');
  expect(wait([queued, quota, condition('Admitted', 21)])).toBeUndefined();
});

test('a steered Workload names the gate that its Decision has', () => {
  const matchExpressions = [{ key: 'sluice.dev/steered' }, { key: 'room', values: ['hot'] }];
  const required = { nodeSelectorTerms: [{ matchExpressions }] };
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: required };
  const spec = { podSets: [{ template: { spec: { affinity: { nodeAffinity } } } }] };
  expect(wait([decided('AwaitingQuota')], {}, spec)).toMatchObject({
    stage: 'Steered',
    holds: [{ reasons: [{ gate: 'heat' }] }],
  });
  expect(wait([], {}, spec)).toMatchObject({ stage: 'Steered', holds: [] });
});

test('a Workload is rejected only until it is activated again', () => {
  expect(workload([decided('Rejected')], {}, { active: false }).rejected).toBe(true);
  expect(workload([decided('Rejected')], {}, { active: true }).rejected).toBe(false);
});

const record = { at: stamp(25), policy: 'p', gate: 'heat', text: '99' };
const paused = (reason = 'Paused', more: object = {}): object =>
  decided(reason, { heldSince: stamp(25), pause: record, ...more });
const admitted = condition('Admitted', 21);
const evicted = condition('Evicted', 25);
const stopped = condition('Admitted', 26, 'False');
const ran = { accumulatedPastExecutionTimeSeconds: 300 };

test.each<[string, boolean, Parameters<typeof workload>]>([
  ['its pods stop', true, [[quota, admitted, evicted, paused()]]],
  ['they stop after an earlier run', true, [[quota, admitted, evicted, paused()], ran]],
  ['they have stopped', false, [[stopped, paused()], { ...ran, ...delay }]],
])('a paused Workload waits from its pause on, when %s', (_, stopping, args) => {
  const found = wait(...args);
  expect(found).toMatchObject({
    stage: 'Paused',
    since: at(25),
    retryAt: undefined,
    holds: [{ check: 'training', reasons: [{ gate: 'heat', finding: heat }] }],
  });
  expect(found?.workload.stopping).toBe(stopping);
  expect(found?.workload.pause).toEqual({ ...record, at: at(25) });
});

test('a paused Workload keeps its record while it is woken, and then held on new quota', () => {
  const woken = workload([stopped, paused('AwaitingQuota')], ran);
  expect(waitOf(woken, () => [], now)).toBeUndefined();
  expect(woken.pause?.gate).toBe('heat');
  const reserved = condition('QuotaReserved', 28);
  const held = wait([stopped, reserved, paused('Held', { reservedAt: stamp(28) })], ran);
  expect(held).toMatchObject({ stage: 'Held', since: at(25) });
  expect(held?.workload.pause?.gate).toBe('heat');
});

test.each<[string, object[]]>([
  [
    'was granted again',
    [quota, evicted, paused('Granted', { pause: { ...record, resumed: true } })],
  ],
  ['started with no grant', [quota, paused()]],
  ['is evicted from a later run', [condition('QuotaReserved', 28), evicted, paused()]],
  ['has finished', [quota, evicted, condition('Finished', 26), paused()]],
  [
    'has a record with no time',
    [quota, evicted, paused('Paused', { pause: { ...record, at: 7 } })],
  ],
  [
    'has a record with no gate',
    [quota, evicted, paused('Paused', { pause: { ...record, gate: {} } })],
  ],
])('an admitted Workload is not paused if it %s', (_, conditions) => {
  expect(workload([admitted, ...conditions]).pause).toBeUndefined();
  expect(wait([admitted, ...conditions])).toBeUndefined();
});

test('a Workload that is deactivated during its pause does not wait', () => {
  const deactivated = workload([quota, admitted, evicted, paused()], {}, { active: false });
  expect(deactivated.past).toBe('Deactivated');
});

test("another controller's backoff is shown too", () => {
  const admissionChecks = [entry, { name: 'nodes', state: 'Pending', retryCount: 2 }];
  expect(wait([], { ...delay, admissionChecks })).toMatchObject({
    attempts: 2,
    holds: [{ check: 'nodes' }],
  });
});

test('a Workload behind an inactive check has its fault, whether or not it has the entry', () => {
  const faultsOf = faultsIn(
    [
      new AdmissionCheck(
        resource('training', {
          status: { conditions: [{ type: 'Active', status: 'False', message: 'no provider' }] },
        })
      ),
    ],
    [
      new ClusterQueue(
        resource('pool', {
          spec: { admissionChecksStrategy: { admissionChecks: [{ name: 'training' }] } },
        })
      ),
    ],
    [new LocalQueue(resource('gpu', { spec: { clusterQueue: 'pool' } }, { namespace: 'a' }))]
  );
  const fault = {
    stage: 'QueueInactive',
    holds: [{ check: 'training', reasons: [{ text: 'no provider' }] }],
  };
  const without = (queueName: string): Workload =>
    workload([], { admissionChecks: [] }, { queueName });
  expect(waitOf(workload([decided('BackingOff')]), faultsOf, now)).toMatchObject(fault);
  expect(waitOf(without('gpu'), faultsOf, now)).toMatchObject(fault);
  expect(waitOf(without('other'), faultsOf, now)).toBeUndefined();
});

test('a place in line is by priority, among those that need the same room', () => {
  const needing = (priority: number, ...needs: object[]): Workload =>
    workload(
      [
        quota,
        decided('Held', { holds: [{ ...heat, needs: needs.length > 0 ? needs : undefined }] }),
      ],
      {},
      { priority }
    );
  const waits = waitsOf(
    [
      needing(1, { pool: 'own', part: 'x' }, { pool: 'team', part: 'a' }),
      needing(2, { pool: 'team', part: 'b' }),
      needing(3, { pool: 'team', part: 'a' }),
      needing(4, { pool: 'team' }),
      needing(5, { pool: 'own', part: 'y' }),
      needing(6),
    ],
    () => [],
    now
  );
  expect(
    waits.map(({ holds }) => Object.values(holds[0].reasons[0].place ?? {}).join('/'))
  ).toEqual(['', '1/1', '1/4', '2/3', '2/2', '3/3']);
});

test("the Decision's priority goes before the spec's", () => {
  const holds = [{ ...heat, needs: [{ pool: 'seats' }] }];
  const ranked = (inSpec: number, priority: unknown): Workload =>
    workload([quota, decided('Held', { holds, priority })], {}, { priority: inSpec });
  const line = [ranked(900, 0), ranked(1, 20), ranked(10, undefined), ranked(5, 'high')];
  const waits = waitsOf(line, () => [], now);
  expect(waits.map(wait => line.indexOf(wait.workload))).toEqual([1, 2, 3, 0]);
  expect(waits.map(wait => wait.holds[0].reasons[0].place?.place)).toEqual([1, 2, 3, 4]);
});
