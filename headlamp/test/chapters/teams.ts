import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, onCallTab, started, tab } from '../story';

test("cards show weights and each team's own limit, and a week shows its closures", async () => {
  await bed.applyFile('teams.yaml');
  await bed.queue('teams', ['h100']);
  await tab.choose('Gate Policies');
  await tab.follow('teams');
  await textOf(tab.gate('hours')).toContain(
    'limits gpu: 100 overrides research has gpu: 2000 vision has gpu: 10 weights gpu: nvidia.com/gpu on h100 × 3'
  );
  await textOf(tab.gate('at-once')).toContain('limits jobs: 5 overrides research has jobs: 50');
  await textOf(tab.row('research')).toBe('research gpu 0 0 2000 2000');
  await textOf(tab.row('vision')).toBe('vision gpu 0 0 10 10');

  const calendar = tab.gate('calendar');
  await textOf(calendar).toMatch(/Jobs start No window Closure Now: .* before its window does/);
  await textOf(calendar).toContain(
    'open Sat, Sun 00:00–24:00 2027-01-01 08:00–18:00 closed 2nd Tue of the month 08:00–14:00 patching every day 03:00–03:30 backup'
  );
  await calendar.getByTitle('Closed Sun 03:00–03:30').waitFor();
  // Any five weeks in a row have a second Tuesday.
  let patchings = 0;
  for (let week = 0; week < 5; week++) {
    patchings += await calendar.getByTitle('Closed Tue 08:00–14:00').count();
    await calendar.getByRole('button', { name: 'Later' }).click();
  }
  expect([1, 2]).toContain(patchings);
});

test("a top-up starts a job that its team could not afford, and the job's page has the balance", async () => {
  await bed.submit('vision', 'costly', 'teams', 4);
  await textOf(tab.row('costly')).toContain('hours: ');
  const onCall = await onCallTab();
  const team = onCall.row('vision').filter({ has: onCall.page.getByRole('meter') });
  await onCall.go('gatepolicies/teams');
  await team.getByRole('button', { name: 'Top up' }).click();
  await onCall.field('Hours').fill('0');
  await onCall.field('Reason').fill('camera-ready');
  expect(await onCall.dialog.getByText('Add the hours').isDisabled()).toBe(true);
  await onCall.field('Hours').fill('20.5');
  await onCall.screenshot('top-up');
  await onCall.confirm('Add the hours', 'camera-ready');
  await expect.poll(() => started('vision', 'costly')).toBe(true);
  await textOf(team).toContain('30.5 of which 20.5 topped up');
  expect(await tab.main.getByText('Top up').count()).toBe(0);

  const record = await bed.get<{ status: { periodEnd: string } }>(
    '/apis/sluice.dev/v1alpha1/gatebudgets/teams.hours'
  );
  expect(await bed.overrides('camera-ready')).toEqual([
    {
      state: 'TopUp',
      policy: 'teams',
      topUp: { gate: 'hours', limit: 'gpu', tenant: 'vision', hours: '20.5' },
      until: record.status.periodEnd,
      reason: 'camera-ready',
      by: 'on-call',
    },
  ]);
  await onCall.choose('Overrides');
  await textOf(onCall.row('camera-ready')).toMatch(
    /^Top up vision by 20.5 hours of gpu policy teams, only at hours In force .* more hours of gpu/
  );
  await onCall.go('waiting/vision/costly');
  await textOf(onCall.main).toMatch(/State Running .*Budget when last judged hours: .*30.5/);
  await onCall.screenshot('balance');
});

test('past periods are fetched on demand, a few at a time', async () => {
  const usages = [1, 2, 3, 4].map(month => {
    const [from, to] = [month - 1, month].map(it => new Date(Date.UTC(2090, it)));
    const end = String(to.getTime() / 1000);
    const tenants = [{ name: 'speech', resources: { gpu: { spent: month, limit: 100 } } }];
    return {
      apiVersion: 'sluice.dev/v1alpha1',
      kind: 'GateUsage',
      metadata: {
        name: `teams.hours.2090-0${month}-01.${end}`,
        labels: { 'sluice.dev/period-end': end },
      },
      spec: {
        record: 'teams.hours',
        policy: 'teams',
        gate: 'hours',
        timeZone: 'UTC',
        from,
        to,
        tenants,
      },
    };
  });
  await bed.applyAll(usages);
  const past = tab.main.getByRole('group', { name: 'Past periods' });
  expect(tab.requests.filter(url => url.includes('/gateusages'))).toEqual([]);
  await past.getByText('Show past periods').click();
  await textOf(past.locator('tbody')).toMatch(
    /^2090-04-01 – 2090-04-30 speech gpu 4 100 .* 2 100$/
  );
  expect(tab.requests.filter(url => url.includes('/gateusages/'))).toHaveLength(3);
  await past.getByText('Show earlier periods').click();
  await textOf(past).toContain('2090-01-01 – 2090-01-31 speech gpu 1 100');
  await tab.screenshot('teams');
});

test('a closure for one namespace says so, warns of another, and is ended from the policy', async () => {
  const onCall = await onCallTab();
  await onCall.go('gatepolicies/teams');
  await onCall.main.getByText('Close for…').click();
  await onCall.field('Namespace').fill('reserch');
  await textOf(onCall.dialog).toContain('There is no such namespace.');
  await onCall.field('Namespace').fill('research');
  await onCall.confirm('Close it', 'audit');
  expect(onCall.requests.join()).toContain('/gateoverrides?fieldValidation=Strict');
  await textOf(onCall.main.getByRole('alert')).toContain(
    'Closed to namespace research by override: audit in namespace research, it holds every job'
  );
  await tab.choose('Gate Policies');
  await textOf(tab.row('teams')).toContain('Enforce Closed to namespace research by override');
  await tab.choose('Overrides');
  await textOf(tab.row('audit')).toContain(
    'Close policy teams only for namespace research In force'
  );

  await onCall.main.getByText('Close for…').click();
  await textOf(onCall.dialog).toMatch(/audit Made by on-call.* held until both have ended/);
  await onCall.screenshot('close');
  await onCall.field('Namespace').fill('vision');
  await textOf(onCall.dialog).not.toContain('audit');
  await onCall.dialog.getByText('Cancel').click();

  await onCall.main.getByText('Open for…').click();
  await onCall.dialog.getByLabel('at-once').check();
  await onCall.field('Namespace').fill('vision');
  await onCall.confirm('Open it', 'workshop');
  await textOf(tab.row('workshop')).toContain('in namespace vision, it passes at-once, but not');

  await onCall.main.getByRole('alert').filter({ hasText: 'audit' }).getByText('End it now').click();
  await textOf(onCall.main.getByRole('alert')).toMatch(/^Opened to namespace vision(?!.*audit)/);
  await textOf(tab.row('audit')).toMatch(/Ended at \d.* It was ended by on-call/);
  await tab.choose('Waiting Workloads');
});
