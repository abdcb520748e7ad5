import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, started, tab, temperature } from '../story';

test('every list says so when it is empty', async () => {
  await textOf(tab.main).toContain('No Workload is held.');
  await tab.choose('Gate Providers');
  await textOf(tab.main).toContain('There are no GateProviders.');
  await tab.choose('Gate Policies');
  await textOf(tab.main).toContain('There are no GatePolicies.');
  await tab.choose('Overrides');
  await textOf(tab.main).toContain('Nobody has let a job through');
  await tab.choose('Admission Checks');
  await textOf(tab.main).toContain('There are no AdmissionChecks');
});

test("AdmissionChecks of any controller are listed, Sluice's with their policy's backoff", async () => {
  await bed.set({ [temperature]: 64, flexlm_seats_free: 20, grid_price_cents: 31.5 });
  await bed.setUp();
  await textOf(tab.main.locator('thead')).toMatch(
    /Name.*Controller.*Retry delay.*Parameters.*Status.*Age/
  );
  await textOf(tab.row('training')).toMatch(
    /^training sluice.dev\/admission-check 30s – 10m GatePolicy\/training Active \d/
  );
  await textOf(tab.row('cheap-power')).toContain('20m – 1h GatePolicy/overnight Active');
  await textOf(tab.row('autoscaler')).toContain(
    'example.com/autoscaler - ProvisioningRequestConfig/spot No status'
  );
  await tab.screenshot('checks');
});

test('a held Job appears with its reason, and goes when the metric falls', async () => {
  await tab.follow('GatePolicy/training');
  await bed.submit('vision', 'segmenter-train', 'gpu', 12);
  await textOf(tab.gate('team-gpus')).toMatch(/Open 12 must be at most 16/);
  await textOf(tab.gate('licences')).toMatch(/Open 16 free, 4 more just granted/);

  await bed.set({ [temperature]: 91 });
  await textOf(tab.gate('temperature')).toMatch(
    /read \d+s ago Closed 91 must be below 85 .* query max\(DCGM_FI_DEV_GPU_TEMP\)/
  );
  await bed.submit('research', 'llm-finetune', 'gpu', 8);
  await bed.submit('research', 'protein-fold', 'gpu', 4);
  await textOf(tab.row('llm-finetune')).toMatch(
    /research temperature: 91 at \S+, needs below 85 Check training It starts when this clears.* \d+s Held keeps its quota/
  );
  await textOf(tab.gate('temperature')).toContain('2 waiting');
  expect(await started('research', 'llm-finetune')).toBe(false);
  const hot = await tab.gate('temperature').getByRole('meter').getAttribute('aria-valuenow');
  const fill = tab.gate('temperature').getByRole('meter').locator('div').nth(1);
  expect(await fill.evaluate(bar => getComputedStyle(bar).backgroundColor)).toBe(
    'rgb(198, 40, 40)'
  );
  await textOf(tab.main).toMatch(
    /temperature, licences: After 30m, gives .* team-gpus: At once, gives/
  );
  await tab.screenshot('policy');

  await bed.set({ [temperature]: 40 });
  await textOf(tab.gate('temperature')).toContain('Open 40 must be below 85');
  await textOf(tab.main).toContain('No Workload is held.');
  expect(await started('research', 'llm-finetune')).toBe(true);
  const cool = await tab.gate('temperature').getByRole('meter').getAttribute('aria-valuenow');
  expect([hot, cool]).toEqual(['91', '43']);
});

test('a Job that backs off keeps its reason, and shows its next retry', async () => {
  await tab.choose('Waiting Workloads');
  await bed.submit('vision', 'reindex-archive', 'night', 2);
  await textOf(tab.row('reindex-archive')).toMatch(
    /power-price.* Backing off attempt 1, quota given back retries in (1[5-9]|2[0-4])m/
  );
  await bed.submit('research', 'ablation-sweep', 'gpu', 8);
  await textOf(tab.row('ablation-sweep')).toMatch(
    /team-gpus: .*\(1 of 1 in line\).* (Parked|Backing off)/
  );
  expect(await tab.main.getByRole('button', { name: 'Let this job through' }).count()).toBe(0);
  await tab.screenshot('waiting');
});

test('a search keeps the rows that show what was typed, also when the namespaces change', async () => {
  for (const [typed, rows] of [
    ['  Ablation-sweep ', ['ablation-sweep']],
    ['power-price: 31.5', ['reindex-archive']],
    ['archive job in queue', ['reindex-archive']],
    ['rdx', []],
    ['gpu', ['ablation-sweep']],
  ] as const) {
    await tab.search(typed);
    await tab.listed().toEqual(rows);
  }
  const filter = tab.main.getByRole('combobox', { name: 'Namespaces' });
  await filter.click();
  await tab.page.getByRole('option', { name: 'vision' }).click();
  await textOf(tab.main).toContain('No row contains that text.');
  await tab.search('');
  await tab.listed().toEqual(['reindex-archive']);
  await tab.clearNamespaces();
  await tab.listed().toEqual(['ablation-sweep', 'reindex-archive']);
});
