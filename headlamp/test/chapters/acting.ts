import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, onCallTab, started } from '../story';

test('someone on call lets a job through, and closes and opens a policy', async () => {
  const onCall = await onCallTab();
  const { dialog } = onCall;
  await onCall.go('gatepolicies/overnight');
  await onCall.row('thumbnail-backfill').getByText('Let this job through').click();
  await textOf(dialog).toContain('It is now held by power-price.');
  await textOf(dialog).toMatch(/The pass is for pods: \d+, nvidia.com\/gpu: \d+\./);
  expect(await dialog.getByText('Let it through').isDisabled()).toBe(true);
  await onCall.screenshot('pass');
  await dialog.getByRole('combobox').click();
  await onCall.page.getByRole('option', { name: '15m' }).click();
  const asked = Date.now();
  await onCall.confirm('Let it through', 'paper deadline');
  // The browser's clock is 20 minutes slow, so by that the pass would have ended already.
  const [{ until = '' }] = await bed.overrides('paper deadline');
  expect(Date.parse(until) - asked).toBeGreaterThan(14 * 60_000);
  expect(Date.parse(until) - Date.now()).toBeLessThan(16 * 60_000);
  await expect.poll(() => started('vision', 'thumbnail-backfill')).toBe(true);
  expect(await started('vision', 'reindex-archive')).toBe(false);
  const passes = await bed.get('/apis/sluice.dev/v1alpha1/gateoverrides');
  expect(passes).toHaveProperty('items.0.spec.job.size.pods');

  await onCall.main.getByText('Close for…').click();
  await onCall.confirm('Close it', 'repair');
  await textOf(onCall.main.getByRole('alert')).toContain(
    'Closed by override: repair it holds every job Made by on-call. It ends at'
  );
  await onCall.choose('Overrides');
  await textOf(onCall.row('paper deadline')).toMatch(
    /^Let Job vision\/thumbnail-backfill through In force .* on-call paper deadline 1 [1-9]/
  );
  await onCall.row('repair').getByText('End it now').click();
  await textOf(onCall.row('repair')).toContain('It was ended by on-call');

  await onCall.go('gatepolicies/everything');
  await onCall.main.getByText('Open for…').click();
  await dialog.getByLabel('freeze (http)').uncheck();
  await onCall.screenshot('open');
  await onCall.confirm('Open it', 'sensor fault');
  await textOf(onCall.main.getByRole('alert')).toContain('it passes room-heat, but not freeze');
  await expect.poll(() => started('vision', 'next-in')).toBe(true);
});
