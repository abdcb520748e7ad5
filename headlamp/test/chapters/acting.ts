import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab, bed, started } from '../story';

test('nothing is cut off at 400 px, in either theme', async () => {
  for (const colorScheme of ['light', 'dark'] as const) {
    const narrow = await anotherTab({ user: 'on-call', width: 400, colorScheme });
    for (const [route, words] of [
      ['waiting', 'power-price: 31.5'],
      ['gatepolicies', 'room-heat: Closed'],
      ['gatepolicies/everything', 'next-in'],
    ]) {
      await narrow.load(route);
      await textOf(narrow.main).toContain(words);
      expect(await narrow.cutOff()).toEqual([]);
      await narrow.screenshot(`narrow-${route.replace('/', '-')}-${colorScheme}`);
    }
  }
});

test('someone on call lets a job through, and closes and opens a policy', async () => {
  const onCall = await anotherTab({ user: 'on-call' });
  const { dialog } = onCall;
  await onCall.load('gatepolicies/overnight');
  await onCall.row('thumbnail-backfill').getByText('Let this job through').click();
  await textOf(dialog).toContain('It is now held by power-price.');
  await textOf(dialog).toMatch(/The pass is for pods: \d+, nvidia.com\/gpu: \d+\./);
  expect(await dialog.getByText('Let it through').isDisabled()).toBe(true);
  await onCall.screenshot('pass');
  await onCall.confirm('Let it through', 'paper deadline');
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
    /^Let Job vision\/thumbnail-backfill through In force .* on-call paper deadline 1 /
  );
  await onCall.row('repair').getByText('End it now').click();
  await textOf(onCall.row('repair')).toContain('It was ended by on-call');
  await onCall.screenshot('overrides');

  await onCall.load('gatepolicies/everything');
  await onCall.main.getByText('Open for…').click();
  await dialog.getByLabel('freeze (http)').uncheck();
  await onCall.screenshot('open');
  await onCall.confirm('Open it', 'sensor fault');
  await textOf(onCall.main.getByRole('alert')).toContain('it passes room-heat, but not freeze');
  await expect.poll(() => started('vision', 'next-in')).toBe(true);
});
