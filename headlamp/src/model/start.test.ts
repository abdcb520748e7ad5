import { expect, test } from 'vitest';
import { resource } from './fixtures';
import { StartWords, startWords } from './start';
import { Workload } from './Workload';

const stamp = (minute: number): string => new Date(Date.UTC(2027, 0, 5, 9, minute)).toISOString();
const condition = (type: string, minute: number, status = 'True'): object => ({
  type,
  status,
  lastTransitionTime: stamp(minute),
});
const decided = (reason: string, more: object = {}): object => ({
  type: 'sluice.dev/Decision',
  reason,
  lastTransitionTime: stamp(21),
  message: JSON.stringify({
    version: 1,
    checks: [{ name: 'ours', policy: 'p' }],
    reservedAt: stamp(20),
    holds: [{ policy: 'p', gate: 'nights', text: 'closed', opensAt: stamp(45) }],
    start: { notBefore: stamp(60) },
    ...more,
  }),
});
const quota = condition('QuotaReserved', 20);
const delay = (minute: number): object => ({ requeueState: { requeueAt: stamp(minute) } });
const retry = (name: string): object => ({
  admissionChecks: [
    { name, state: 'Retry', lastTransitionTime: stamp(21), requeueAfterSeconds: 840 },
  ],
});
const ran = { accumulatedPastExecutionTimeSeconds: 9 };
const ourDelay = { requeueAt: stamp(35) };

const notBefore = 'Not before 2027-01-05T10:00:00Z, which is in 30m.';
const asOf = '2027-01-05T09:21:00Z, which was 9m ago.';

function wordsOf(conditions: object[], status: object = {}, spec?: object): StartWords {
  const workload = new Workload(resource('job', { spec, status: { conditions, ...status } }));
  return startWords(workload, Date.parse(stamp(30)), (words, values) =>
    words.replace(/{{(\w+)}}/g, (_, name) => values[name])
  );
}

test('a start is told in the words of sluice explain', () => {
  const smaller = ['3 pods', 'a run time of 1h30m'];
  const start = { notBefore: stamp(60), roomFreeBy: stamp(241), smaller };
  expect(wordsOf([quota, decided('Held', { start })])).toEqual({
    starts: [
      notBefore,
      'The jobs that have its room end by 2027-01-05T13:01:00Z, which is in 3h31m. Others may get that room first.',
      'It would be allowed with 3 pods, or with a run time of 1h30m.',
    ],
    asOf,
  });
});

test.each<[string, unknown, string[]]>([
  ["missing, though a gate's own opening is known", undefined, []],
  ['due this moment', { notBefore: stamp(30), roomFreeBy: stamp(30) }, []],
  ['past', { notBefore: stamp(29), smaller: ['1 pod'] }, ['It would be allowed with 1 pod.']],
  ['past only for its room', { notBefore: stamp(60), roomFreeBy: stamp(29) }, [notBefore]],
  ['no object', 7, []],
  ['malformed', { notBefore: 'soon', roomFreeBy: 9e12, smaller: [null, {}] }, []],
])('of a start that is %s, only what still holds is told', (_, start, starts) => {
  expect(wordsOf([quota, decided('Held', { start })])).toEqual({ starts, asOf });
});

test.each<[string, Parameters<typeof wordsOf>]>([
  ["waits out Sluice's delay", [[decided('BackingOff', ourDelay)], delay(35)]],
  ["has Sluice's Retry", [[decided('Parked')], retry('ours')]],
  ['is being evicted for it', [[quota, condition('Evicted', 21), decided('Held')], retry('ours')]],
  ['has a delay that ends with it', [[decided('Parked')], { ...retry('ours'), ...delay(35) }]],
  ['is queued behind a gate', [[decided('Queued')]]],
  ['was queued after a run', [[condition('Admitted', 21, 'False'), decided('Queued')], ran]],
])('the start is told of a job that %s', (_, args) => {
  expect(wordsOf(...args)).toEqual({ starts: [notBefore], asOf });
});

test.each<[string, Parameters<typeof wordsOf>]>([
  ['has no Decision', [[quota]]],
  ['no gate holds', [[quota, decided('Held', { holds: [] })]]],
  ['has a newer reservation', [[condition('QuotaReserved', 25), decided('Held')]]],
  ['got quota while it was queued', [[quota, decided('Queued')]]],
  ['is steered', [[decided('AwaitingQuota')]]],
  ['got quota once steered', [[quota, decided('AwaitingQuota')]]],
  ['is being preempted', [[quota, condition('Evicted', 25), decided('Held')]]],
  ["waits out another's delay", [[decided('BackingOff', ourDelay)], delay(40)]],
  ["has another's Retry", [[decided('BackingOff')], retry('theirs')]],
  ["has a delay longer than Sluice's", [[decided('Parked')], { ...retry('ours'), ...delay(36) }]],
  ['has run since it was queued', [[condition('Admitted', 25, 'False'), decided('Queued')], ran]],
  ['runs', [[quota, condition('Admitted', 25), decided('Held', ourDelay)], delay(35)]],
  ['is deactivated', [[quota, decided('Held')], {}, { active: false }]],
])('nothing is told of a job that %s', (_, args) => {
  expect(wordsOf(...args)).toEqual({ starts: [] });
});
