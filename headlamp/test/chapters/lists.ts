import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, onCallTab, policies, started } from '../story';

test('a dialog stays while its row moves to another page, and confirms the pass', async () => {
  const gates = [{ name: 'cap', tenantQuota: { limits: { jobs: 100 } } }];
  const spec = { gates, backoff: { hold: 'Forever' }, override: { state: 'Closed' } };
  await bed.applyAll([
    { apiVersion: 'sluice.dev/v1alpha1', kind: 'GatePolicy', metadata: { name: 'crowd' }, spec },
  ]);
  await bed.queue('crowd', ['h100']);
  const onePage = Array.from({ length: 25 }, (_, i) => `sweep-${i + 3}`);
  await bed.submit('vision', onePage, 'crowd', 1);
  const onCall = await onCallTab();
  await onCall.go('gatepolicies/crowd');
  await onCall.sortBy('Job');
  await onCall.listed().toHaveLength(onePage.length + 1); // The Ready condition is a row too.
  await onCall.row('sweep-27').getByText('Let this job through').click();
  await onCall.field('Reason').fill('half a');
  await bed.submit('vision', ['sweep-1', 'sweep-2'], 'crowd', 1);
  await onCall.row('sweep-27').waitFor({ state: 'detached' });
  expect(await onCall.field('Reason').inputValue()).toBe('half a');
  await Promise.all([
    onCall.page.getByText('Job vision/sweep-27 has a pass.').waitFor(),
    onCall.confirm('Let it through', 'half a thought'),
  ]);
  await expect.poll(() => started('vision', 'sweep-27')).toBe(true);
});

test('a list keeps its search, order and page size, and finds namespace/name', async () => {
  const onCall = await onCallTab();
  const rows = onCall.main.locator('tbody tr');
  const expectKept = async (): Promise<void> => {
    await expect.poll(() => rows.count()).toBe(26);
    await textOf(rows.first()).toMatch(/^sweep-26 /);
  };
  await onCall.choose('Waiting Workloads');
  await onCall.search('vision/sweep-7');
  await onCall.listed().toEqual(['sweep-7']);
  await onCall.search('queue crowd');
  await onCall.sortBy('Job');
  await onCall.sortBy('Job');
  await onCall.main.getByRole('combobox', { name: 'Rows' }).click();
  await onCall.page.getByRole('option', { name: '100' }).click();
  await expectKept();

  await onCall.follow('sweep-26');
  await onCall.main.getByRole('button', { name: 'Back' }).click();
  await expectKept();
  await onCall.main.getByRole('combobox', { name: 'Namespaces' }).click();
  await onCall.page.getByRole('option', { name: 'vision' }).click();
  await expectKept();

  await onCall.clearNamespaces();
  await onCall.search('');
  await bed.patch(`${policies}/crowd`, { spec: { override: null } });
  await textOf(onCall.main).toMatch(/^(?!.*queue crowd).*reindex-archive/);
});
