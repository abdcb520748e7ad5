import { expect, test } from 'vitest';
import { resource } from './fixtures';
import { GatePolicy } from './GatePolicy';
import { Wait, waitOf, waitsOf } from './waiting';
import { Workload } from './Workload';

const at = (minute: number): number => Date.UTC(2027, 0, 5, 9, minute);
const stamp = (minute: number): string => new Date(at(minute)).toISOString();
const condition = (type: string, minute: number, status = 'True'): object => ({
  type,
  status,
  lastTransitionTime: stamp(minute),
});
const now = at(30);

const held = {
  name: 'training',
  state: 'Pending',
  message: 'heat: 91, needs below 85. It starts when this clears',
};
const reserved = { conditions: [condition('QuotaReserved', 20)], admissionChecks: [held] };
const backingOff = { requeueState: { requeueAt: stamp(35) } };
const record = { version: 1, heldSince: stamp(5), attempts: 3, checks: ['training'] };

const policy = new GatePolicy(
  resource('training', {
    spec: { gates: [{ name: 'heat' }, { name: 'seats' }] },
    status: {
      gates: [
        { name: 'heat', waiting: 2 },
        { name: 'seats', waiting: 0 },
      ],
    },
  })
);

function workload(status: object, noted?: unknown, spec?: object): Workload {
  const annotation = typeof noted === 'string' ? noted : JSON.stringify(noted);
  return new Workload(
    resource('job', { spec, status }, { annotations: { 'sluice.dev/backoff': annotation } })
  );
}

function wait(...args: Parameters<typeof workload>): Wait | undefined {
  return waitOf(workload(...args), check => (check === 'training' ? policy : undefined), now);
}

test('a reserved Workload waits on each check that is not Ready, since its reservation', () => {
  const others = [
    { name: 'done', state: 'Ready' },
    { name: 'nodes', state: 'Pending', message: 'eta: 5m' },
  ];
  expect(wait({ ...reserved, admissionChecks: [held, ...others] })).toMatchObject({
    since: at(20),
    retryAt: undefined,
    holds: [
      { check: 'training', reasons: [{ gate: 'heat', text: '91, needs below 85' }] },
      { check: 'nodes', reasons: [{ text: 'eta: 5m' }] },
    ],
  });
});

test.each<[string, Parameters<typeof workload>]>([
  ['is new', [{}]],
  ['waits for quota', [{ admissionChecks: [held] }]],
  [
    'is admitted',
    [{ ...reserved, conditions: [...reserved.conditions, condition('Admitted', 21)] }],
  ],
  [
    'is finished',
    [{ ...reserved, conditions: [...reserved.conditions, condition('Finished', 21)] }],
  ],
  ['is deactivated', [reserved, undefined, { active: false }]],
  ['is rejected', [{ ...reserved, admissionChecks: [held, { name: 'other', state: 'Rejected' }] }]],
  ['has ended its backoff', [{ requeueState: { requeueAt: stamp(29) } }, record]],
  ['backs off since its pods were not ready', [{ ...backingOff, admissionChecks: [held] }]],
  [
    'has run since its record was made',
    [{ ...backingOff, conditions: [condition('Admitted', 10, 'False')] }, record],
  ],
])('no check holds a Workload that %s', (_, args) => {
  expect(wait(...args)).toBeUndefined();
});

test('the wait counts from the first hold, across retries', () => {
  expect(wait(reserved, record)).toMatchObject({ since: at(5), attempts: 3 });
  expect(wait(reserved, { ...record, heldSince: '1999-01-01T00:00:00Z' })?.since).toBe(at(0));
});

test('a Workload that backs off keeps the reason that it was given', () => {
  expect(wait({ ...backingOff, admissionChecks: [held] }, record)).toMatchObject({
    retryAt: at(35),
    holds: [{ reasons: [{ gate: 'heat' }] }],
  });
});

test.each([[[]], [[{ ...held, message: 'Reset to Pending after eviction. Previously: Retry' }]]])(
  "when Kueue leaves the entries %j, the policy's gates stand in",
  admissionChecks => {
    expect(wait({ ...backingOff, admissionChecks }, record)?.holds).toEqual([
      { check: 'training', reasons: [], likelyGates: ['heat'] },
    ]);
  }
);

test("another controller's backoff is shown too", () => {
  const admissionChecks = [held, { name: 'nodes', state: 'Pending', retryCount: 2 }];
  expect(wait({ ...backingOff, admissionChecks })).toMatchObject({
    attempts: 2,
    holds: [{ check: 'nodes' }],
  });
});

test.each([
  '{',
  'null',
  '[]',
  { ...record, version: 2 },
  { ...record, attempts: 0 },
  { ...record, attempts: {} },
  { ...record, heldSince: 'soon' },
])('the malformed record %j is ignored', noted => {
  expect(wait(reserved, noted)).toMatchObject({ since: at(20), attempts: 0 });
});

test('what is not a name is dropped from the checks of a record', () => {
  expect(workload({}, { ...record, checks: [{}, '', 'training'] }).record?.checks).toEqual([
    'training',
  ]);
});

test('waits are listed longest first, and can be narrowed to some checks', () => {
  const workloads = [
    workload(reserved),
    workload({}),
    workload(backingOff, { ...record, checks: ['night'] }),
  ];
  const listed = (checks?: string[]): number[] =>
    waitsOf(workloads, () => undefined, now, checks).map(({ since }) => since);
  expect(listed()).toEqual([at(5), at(20)]);
  expect(listed(['training'])).toEqual([at(20)]);
  expect(listed([])).toEqual([]);
});
