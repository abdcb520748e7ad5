import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, onCallTab, policies, tab } from '../story';

async function override(name: string, spec: object): Promise<void> {
  const object = { apiVersion: 'sluice.dev/v1alpha1', kind: 'GateOverride', metadata: { name } };
  const by = await bed.userName();
  await bed.applyAll([{ ...object, spec: { state: 'Open', reason: name, by, ...spec } }]);
}

test('an override shows what Sluice says of it, and leads to its policy', async () => {
  const url = `https://tickets.example.com/${'a'.repeat(200)}`;
  await override('no-policy', { policy: 'trainig', reason: url });
  await override('no-gate', { policy: 'impatient', gates: ['nevre'] });
  await tab.choose('Overrides');
  await textOf(tab.row(url)).toMatch(/^Open policy trainig No effect .* no GatePolicy "trainig"/);
  await textOf(tab.row('no-gate')).toMatch(/only at nevre No effect .* it passes no gate/);
  await textOf(tab.row('sensor fault')).toMatch(/only at room-heat In force .* but not freeze/);
  await textOf(tab.row('a try')).toMatch(
    /^Open policy broken No effect .* invalid The policy's own spec/
  );
  expect(await tab.row(url).getByRole('link').count()).toBe(0);
  expect(await tab.cutOff()).toEqual([]);
  await tab.screenshot('overrides');
  await tab.follow('Let Job vision/thumbnail-backfill through');
  await textOf(tab.main).toMatch(/State Running .* It has a pass from on-call: paper deadline/);
  await tab.choose('Overrides');
  await tab.follow('Open policy broken');
  await tab.gate('tide').waitFor();
});

test('an open policy says that a failing expression still holds a job', async () => {
  await bed.patch(`${policies}/labelled`, { spec: { override: { state: 'Open', gates: ['*'] } } });
  await bed.queue('labelled', ['h100']);
  await bed.submit('vision', 'no-team', 'labelled', 1);
  await tab.go('gatepolicies/labelled');
  await textOf(tab.main.getByRole('alert')).toContain('Even so, jobs are held by per-team.');
});

test('buttons come back after a failed request, and a job with a pass gets no second', async () => {
  const onCall = await onCallTab();
  const reviews = '**/selfsubjectaccessreviews';
  let failed = 0;
  await onCall.choose('Gate Providers');
  await onCall.page.route(reviews, route => {
    failed += Number(route.request().postData()?.includes('gateoverrides'));
    return route.abort();
  });
  await onCall.choose('Waiting Workloads');
  await expect.poll(() => failed).toBeGreaterThan(0);
  await onCall.page.unroute(reviews);
  await onCall.row('no-team').getByText('Let this job through').click();
  await onCall.confirm('Let it through', 'just once');
  await textOf(onCall.row('no-team')).toContain('It has a pass from on-call: just once.');
  expect(await onCall.row('no-team').getByRole('button').count()).toBe(0);
  await onCall.screenshot('has-a-pass');
});
