// The packaged plugin, in Chromium, on a real cluster. The tests run in order, and each leaves the
// cluster as the next one needs it. They share one tab, so every change seen has come by a watch.
import { readFile } from 'node:fs/promises';
import { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Bed } from './bed';
import { launchChromium, Tab, TabOptions, textOf } from './browser';
import { buildSite } from './host/site';

const policies = '/apis/sluice.dev/v1alpha1/gatepolicies';
const temperature = 'DCGM_FI_DEV_GPU_TEMP';

let browser: Browser;
let bed: Bed;
let tab: Tab;

beforeAll(async () => {
  browser = await launchChromium();
  bed = await Bed.start(await buildSite());
  tab = await Tab.create(browser, bed.url);
  await tab.load('waiting');
});

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') {
    await tab.screenshot('failure');
  }
  expect(tab.loads).toBe(1);
  expectWellBehaved(tab);
});

afterAll(async () => {
  await browser?.close();
  await bed?.stop();
});

function expectWellBehaved({ crashes, requests }: Tab): void {
  expect(crashes).toEqual([]);
  expect(requests.filter(url => url.includes('/secrets'))).toEqual([]);
  expect(requests.filter(url => new URL(url).host !== new URL(bed.url).host)).toEqual([]);
}

async function anotherTab(options?: TabOptions): Promise<Tab> {
  const other = await Tab.create(browser, bed.url, options);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') {
      await other.screenshot('failure-other-tab');
    }
    await other.page.close();
    expectWellBehaved(other);
  });
  return other;
}

async function started(namespace: string, job: string): Promise<boolean> {
  const { spec } = await bed.get<{ spec: { suspend: boolean } }>(
    `/apis/batch/v1/namespaces/${namespace}/jobs/${job}`
  );
  return !spec.suspend;
}

test('every list says so when it is empty', async () => {
  await textOf(tab.main).toContain('No Workload is held.');
  await tab.choose('Gate Providers');
  await textOf(tab.main).toContain('There are no GateProviders.');
  await tab.choose('Gate Policies');
  await textOf(tab.main).toContain('There are no GatePolicies.');
  await tab.choose('Admission Checks');
  await textOf(tab.main).toContain('There are no AdmissionChecks');
});

test("AdmissionChecks of any controller are listed, Sluice's with their policy's backoff", async () => {
  await bed.set({ [temperature]: 64, flexlm_seats_free: 20, grid_price_cents: 31.5 });
  await bed.apply(await readFile(new URL('cluster.yaml', import.meta.url), 'utf8'));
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
  expect(
    await tab.main
      .getByRole('link', { name: 'ProvisioningRequestConfig/spot' })
      .getAttribute('href')
  ).toBe('/c/test/customresources/provisioningrequestconfigs.kueue.x-k8s.io/-/spot');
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
    /research temperature: 91 at \S+, needs below 85 Check training It starts when this clears.* \d+s Not backing off/
  );
  await textOf(tab.gate('temperature')).toContain('2 waiting');
  expect(await started('research', 'llm-finetune')).toBe(false);
  const hot = await tab.gate('temperature').getByRole('meter').getAttribute('aria-valuenow');
  const fill = tab.gate('temperature').getByRole('meter').locator('div').nth(1);
  expect(await fill.evaluate(bar => getComputedStyle(bar).backgroundColor)).toBe(
    'rgb(198, 40, 40)'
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
    /power-price.* in (1[5-9]|2[0-4])m.* attempt 1, quota given back/
  );
  await bed.submit('research', 'ablation-sweep', 'gpu', 8);
  await textOf(tab.row('ablation-sweep')).toMatch(/team-gpus.* attempt \d, quota given back/);
  await tab.screenshot('waiting');
});

test('waiting Workloads can be filtered by namespace', async () => {
  const filter = tab.main.getByRole('combobox', { name: 'Namespaces' });
  await filter.click();
  await tab.page.getByRole('option', { name: 'vision' }).click();
  await textOf(tab.main.locator('tbody')).toMatch(/^(?!.*ablation-sweep).*reindex-archive/);
  await tab.page.getByRole('option', { name: 'vision' }).click();
  await filter.blur();
  await textOf(tab.main.locator('tbody')).toMatch(/reindex-archive.*ablation-sweep/);
});

test("a check's page shows its conditions, its queues and only its own Workloads", async () => {
  await tab.follow('cheap-power');
  await textOf(tab.main).toMatch(
    /Controller sluice.dev\/admission-check Parameters GatePolicy\/overnight Retry delay 20m – 1h/
  );
  await textOf(tab.main).toContain('Sluice applies policy overnight');
  await textOf(tab.row('night-pool')).toBe('night-pool h100 Active');
  await textOf(tab.row('reindex-archive')).toContain('power-price');
  await textOf(tab.main).not.toMatch(/gpu-pool|ablation-sweep/);
  await tab.screenshot('check');
});

test('an override stands out, and markup in it or in a query stays text', async () => {
  await tab.follow('GatePolicy/overnight');
  await textOf(tab.gate('power-price')).toContain('{zone!="<img src=x onerror=alert(1)>"}');
  const reason = '<img src=x> {{time}} $t(Open) & repair';
  await bed.patch(`${policies}/overnight`, { spec: { override: { state: 'Closed', reason } } });
  await textOf(tab.main.getByRole('alert')).toContain(
    `Closed by override: ${reason} Every Workload is held`
  );
  expect(await tab.main.locator('img').count()).toBe(0);
  await tab.screenshot('override');
});

test('a user who may see one namespace is told so, and then sees its Workloads', async () => {
  const owner = await anotherTab({ user: 'job-owner', colorScheme: 'dark' });
  await owner.load('waiting');
  await owner.main.getByRole('progressbar').waitFor();
  await textOf(owner.main.getByRole('alert')).toContain(
    'No permission You may not list workloads.kueue.x-k8s.io across the cluster.'
  );
  await owner.screenshot('no-permission');
  await owner.load('waiting?namespace=vision');
  await textOf(owner.row('reindex-archive')).toMatch(/Check cheap-power.* attempt 1/);
  await bed.submit('vision', 'thumbnail-backfill', 'night', 1);
  await textOf(owner.row('thumbnail-backfill')).toContain('override: closed by an operator (<img');
});

test("a provider's page names its Secret without reading it", async () => {
  await tab.choose('Gate Providers');
  await textOf(tab.row('prometheus')).toMatch(/prometheus prometheus http:\/\/127.0.0.1:\d+ Ready/);
  await tab.follow('prometheus');
  await textOf(tab.main).toContain('auth.bearerToken Key token of Secret prometheus-token');
  await textOf(tab.row('power-price')).toMatch(/^overnight power-price Closed 31.5/);
  expect(await tab.page.content()).not.toContain('not-for-the-browser');
  await tab.screenshot('provider');
});

test('Shadow mode stands out, and an override goes when it ends', async () => {
  await tab.choose('Gate Policies');
  await textOf(tab.row('overnight')).toContain(
    'Enforce Closed by override power-price: Closed 2 Ready'
  );
  await bed.patch(`${policies}/training`, { spec: { mode: 'Shadow' } });
  await textOf(tab.row('training')).toContain('Shadow temperature: Open');
  await tab.screenshot('policies');
  await bed.patch(`${policies}/overnight`, {
    spec: { override: { until: new Date(Date.now() + 2000) } },
  });
  await textOf(tab.row('overnight')).toContain('Enforce power-price: Closed');
  await tab.follow('training');
  await textOf(tab.main.getByRole('alert')).toContain('Shadow mode Every Workload is admitted.');
});

test('a gate whose query gives nothing is Unknown, and has no bar', async () => {
  const gate = {
    name: 'humidity',
    provider: 'prometheus',
    promql: { query: 'no_such_series', threshold: { below: 60 } },
  };
  const { spec } = await bed.get<{ spec: { gates: object[] } }>(`${policies}/training`);
  await bed.patch(`${policies}/training`, { spec: { gates: [...spec.gates, gate] } });
  await textOf(tab.gate('humidity')).toContain('Unknown the query gives no data');
  expect(await tab.gate('humidity').getByRole('meter').count()).toBe(0);
  const dark = await anotherTab({ colorScheme: 'dark' });
  await dark.load('gatepolicies/training');
  await textOf(dark.gate('humidity')).toContain('Unknown');
  await dark.screenshot('dark');
});

test("a deleted policy's page says that it is gone", async () => {
  await bed.delete(`${policies}/training`);
  await textOf(tab.main).toBe('There is no GatePolicy named training.');
});

test('a Kueue that serves only v1beta1 works too', async () => {
  await bed.serveOnly('kueue.x-k8s.io', ['v1beta1']);
  await expect.poll(() => bed.versionsOf('kueue.x-k8s.io')).toEqual(['v1beta1']);
  // The API server refuses lists while it rebuilds its caches.
  for (const plural of ['admissionchecks', 'clusterqueues', 'workloads']) {
    await expect
      .poll(() => bed.get(`/apis/kueue.x-k8s.io/v1beta1/${plural}`))
      .toHaveProperty('items');
  }
  // This Kueue stores v1beta2, which drops the field. An older one would return it.
  await tab.page.route('**/v1beta1/admissionchecks', async route => {
    const response = await route.fetch();
    const json = await response.json();
    for (const { spec } of json.items ?? []) {
      spec.retryDelayMinutes = 15;
    }
    await route.fulfill({ response, json });
  });
  await tab.choose('Admission Checks');
  await textOf(tab.row('cheap-power')).toContain('20m – 1h');
  await textOf(tab.row('autoscaler')).toContain('15m (ignored by Kueue)');
  await tab.follow('cheap-power');
  await textOf(tab.row('night-pool')).toContain('h100');
  await textOf(tab.row('reindex-archive')).toContain('attempt 1');
});

test('without Kueue or Sluice the pages say which is missing', async () => {
  for (const group of ['kueue.x-k8s.io', 'sluice.dev']) {
    await bed.serveOnly(group, []);
    await expect.poll(() => bed.versionsOf(group)).toEqual([]);
  }
  await tab.choose('Waiting Workloads');
  await textOf(tab.main.getByRole('alert')).toContain('Kueue is not installed');
  await tab.screenshot('not-installed');
  await tab.choose('Gate Policies');
  await textOf(tab.main.getByRole('alert')).toContain('Sluice is not installed');
});
