import { expect, test } from 'vitest';
import { parseMessage } from './message';

test.each([
  'It starts when this clears, or backs off after 2m; a closed gate rejects it after 6h',
  'Backing off (attempt 2) until 2027-01-05T09:10:00Z, or until this clears',
  'It waits until the Job or the setup is changed',
])('reasons are told apart from "%s"', next => {
  expect(
    parseMessage(`heat: 91.5 at 10:02:11Z, needs below 78; rampUp: at most 5. ${next}`)
  ).toEqual({
    reasons: [
      { gate: 'heat', text: '91.5 at 10:02:11Z, needs below 78' },
      { gate: 'rampUp', text: 'at most 5' },
    ],
    next,
  });
});

test("an operator's words stay in one piece", () => {
  const text = 'closed by an operator (repair; eta: noon. It waits until the Job or the setup is changed)';
  expect(parseMessage(`override: ${text}. It starts when this clears`, ['heat'])?.reasons).toEqual([
    { gate: 'override', text },
  ]);
});

test('a reason may name no gate', () => {
  const text = 'these gates are open, but policy night holds the Workload';
  expect(parseMessage(`${text}. It waits until the Job or the setup is changed`)?.reasons).toEqual([{ text }]);
});

test.each([
  '',
  'error: no capacity. Retrying',
  'Reset to Pending after eviction. Previously: Retry',
])('"%s" is not one of ours', message => {
  expect(parseMessage(message)).toBeUndefined();
});
