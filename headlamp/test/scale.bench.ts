// Prints how long the waiting page takes with 2,000 parked jobs. The target for its first paint is 2 s.
import { test } from 'vitest';
import { Bed } from './bed';
import { launchChromium, Tab, textOf } from './browser';
import { buildSite } from './host/site';

const count = 2000;

async function seconds(work: () => Promise<unknown>): Promise<string> {
  const began = performance.now();
  await work();
  return ((performance.now() - began) / 1000).toFixed(2);
}

test('2,000 waiting jobs', { timeout: 900_000 }, async ({ expect, onTestFinished }) => {
  const browser = await launchChromium();
  const bed = await Bed.start(await buildSite());
  onTestFinished(() => browser.close().then(bed.stop).then());
  await bed.setUp();
  await bed.apply(`
    apiVersion: sluice.dev/v1alpha1
    kind: GatePolicy
    metadata: {name: capped}
    spec: {gates: [{name: team, tenantQuota: {limits: {nvidia.com/gpu: 1}}}]}`);
  await bed.queue('capped', ['h100']);
  for (let i = 0; i <= count; i++) {
    await bed.submit('vision', `solve-${i}`, 'capped', 1);
  }
  await expect
    .poll(() => bed.get('/apis/sluice.dev/v1alpha1/gatepolicies/capped'), { timeout: 600_000 })
    .toHaveProperty('status.waiting', count);
  for (let run = 0; run < 4; run++) {
    const tab = await Tab.create(browser, bed.url, { user: 'operator' });
    await tab.load('gateproviders');
    await tab.row('prometheus').waitFor();
    const paint = await seconds(async () => {
      await tab.choose('Waiting Workloads');
      await tab.main.getByText('in line').first().waitFor();
    });
    await textOf(tab.main).toContain(`of ${count}`);
    const search = await seconds(async () => {
      await tab.search('solve-1777 ');
      await tab.main.locator('tbody tr').nth(1).waitFor({ state: 'detached' });
    });
    console.log(`first paint ${paint} s, search ${search} s`);
    await tab.page.close();
  }
});
