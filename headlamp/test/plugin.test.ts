// The packaged plugin, in Chromium, on a real cluster. The tests run in order, and each leaves the
// cluster as the next one needs it. They share one tab, so every change seen has come by a watch.
// Its user has exactly the manual's role.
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
  await bed.addOperator();
  tab = await Tab.create(browser, bed.url, { user: 'operator' });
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
  await filter.press('Backspace');
  await filter.blur();
  await tab.listed().toEqual(['ablation-sweep', 'reindex-archive']);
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

test("a ClusterQueue opens in Headlamp's drawer, and what the user may not open is no link", async () => {
  const operator = await anotherTab({ user: 'operator' });
  await operator.load('admissionchecks/cheap-power');
  await operator.follow('night-pool');
  const drawer = operator.page.getByRole('complementary');
  await textOf(drawer).toMatch(/night-pool.*Definition/);
  await textOf(drawer).not.toMatch(/Error|forbidden/);
  await operator.screenshot('drawer');
  await operator.load('admissionchecks/autoscaler');
  await textOf(operator.main).toContain('ProvisioningRequestConfig/spot');
  expect(await operator.main.getByRole('link', { name: 'spot' }).count()).toBe(0);

  await bed.apply(`---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ProvisioningRequestConfig, metadata: {name: spot}, spec: {provisioningClassName: queued.example.com}}`);
  const administrator = await anotherTab();
  await administrator.load('admissionchecks');
  await administrator.follow('ProvisioningRequestConfig/spot');
  await textOf(administrator.page.getByRole('complementary')).toMatch(/spot.*Definition/);
});

test('an override stands out, and markup in it or in a query stays text', async () => {
  await tab.follow('GatePolicy/overnight');
  await textOf(tab.gate('power-price')).toContain('{zone!="<img src=x onerror=alert(1)>"}');
  const reason = '<img src=x> {{time}} $t(Open) & repair';
  await bed.patch(`${policies}/overnight`, { spec: { override: { state: 'Closed', reason } } });
  await textOf(tab.main.getByRole('alert')).toContain(
    `Closed by override: ${reason} it holds every job It is in the policy's own spec`
  );
  expect(await tab.main.locator('img').count()).toBe(0);
  await tab.screenshot('override');
});

test('a user who may see one namespace is told so, and then sees its Workloads', async () => {
  const owner = await anotherTab({ user: 'job-owner', colorScheme: 'dark' });
  await owner.load('waiting');
  await textOf(owner.main.getByRole('alert')).toContain(
    'You may not list workloads.kueue.x-k8s.io across the cluster. Type your namespace'
  );
  expect(owner.requests.filter(url => url.includes('/workloads'))).toHaveLength(1);
  await owner.screenshot('no-permission');
  await owner.main.getByRole('combobox', { name: 'Namespaces' }).fill(' vision');
  await owner.page.keyboard.press('Enter');
  await textOf(owner.row('reindex-archive')).toMatch(/Check cheap-power.* attempt 1/);
  await bed.submit('vision', 'thumbnail-backfill', 'night', 1);
  await textOf(owner.row('thumbnail-backfill')).toContain('override: closed by an operator (<img');

  await owner.follow('reindex-archive');
  await textOf(owner.main).toMatch(
    /Job reindex-archive State Backing off.*Admission Checks.*cheap-power.*Gates.*override overnight Closed.*Events.*QuotaReserved/
  );
  expect(await owner.main.getByRole('alert').count()).toBe(0);
  expect(await owner.main.locator('table').getByRole('link').count()).toBe(0);
  await owner.screenshot('job');
});

test("a provider's page names its Secret without reading it", async () => {
  await tab.follow('reindex-archive');
  await tab.follow('overnight');
  await tab.follow('prometheus');
  await textOf(tab.main).toContain('Type prometheus');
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

test('every type of gate has its card, and a steered job says so', async () => {
  await bed.set({ 'room_heat{flavor="hot"}': 40, 'room_heat{flavor="cool"}': 20 });
  await bed.apply('AZURE_PROVIDER');
  await bed.applyFile('more.yaml');
  await bed.queue('everything', ['hot', 'cool'], 8);
  await tab.choose('Gate Providers');
  await textOf(tab.row('azure')).toMatch(/^azure azure 0000.*, eastus2 Ready/);
  await tab.choose('Gate Policies');
  await tab.follow('everything');
  await textOf(tab.gate('room-heat')).toContain('Closed 40 must be below 28, as it closed at 35');
  await textOf(tab.gate('freeze')).toMatch(/http calendar.* Open .*path \/bed\/freeze/);
  await textOf(tab.gate('nights')).toMatch(/schedule.* Now: \w+ \d\d:\d\d Europe\/Berlin/);
  await tab.gate('nights').getByTitle('Open Sat 00:00–06:00').waitFor();
  await textOf(tab.gate('quota')).toContain('0 must be at most 960 vCPUs');
  await textOf(tab.main.getByRole('alert')).toContain('Gate quota does not cover flavor cool');

  await bed.submit('vision', 'first-in', 'everything', 8);
  await expect.poll(() => started('vision', 'first-in')).toBe(true);
  await bed.submit('vision', 'next-in', 'everything', 8);
  await textOf(tab.row('next-in')).toContain('Steered away from room=hot');
  await textOf(tab.gate('gpu-hours')).toMatch(/budget.* must be at most 500, [\d.]+ more promised/);
  await textOf(tab.row('nvidia.com/gpu')).toMatch(/^vision nvidia.com\/gpu [\d.]+ [\d.]+ 492$/);
  await tab.screenshot('every-gate');
});

test("a job behind a broken policy is listed with the policy's fault", async () => {
  await bed.queue('broken', ['h100']);
  await bed.submit('vision', 'stuck', 'broken', 1);
  await tab.choose('Gate Policies');
  await tab.search('not ready');
  await tab.listed().toEqual(['broken']);
  await tab.search('bad');
  await tab.listed().toEqual([]);
  await tab.search('');
  await tab.follow('broken');
  await textOf(tab.row('stuck')).toMatch(/GateProvider "missing" does not exist.* Queue inactive/);
  await textOf(tab.main.getByRole('alert')).toContain(
    'Override passes nothing: a try it passes no gate, as the policy is invalid'
  );
  await textOf(tab.gate('tide')).toContain('plugin Not read plugin example.com/tide');
  await tab.screenshot('broken');

  await tab.choose('Waiting Workloads');
  await bed.patch(`${policies}/overnight`, { spec: { backoff: { max: '1s' } } });
  await textOf(tab.row('reindex-archive')).toMatch(/cannot be applied.* Queue inactive/);
  await bed.patch(`${policies}/overnight`, { spec: { backoff: { max: '1h' } } });
  await textOf(tab.row('reindex-archive')).toContain('power-price');
  const owner = await anotherTab({ user: 'job-owner' });
  await owner.load('waiting?namespace=vision');
  await textOf(owner.row('stuck')).toContain('ClusterQueue broken is inactive');
});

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
  const dialog = onCall.page.getByRole('dialog');
  const confirm = async (action: string, reason: string): Promise<void> => {
    expect(await dialog.getByRole('button', { name: action }).isDisabled()).toBe(true);
    await dialog.getByRole('textbox', { name: 'Reason' }).fill(reason);
    await dialog.getByRole('button', { name: action }).click();
    await dialog.waitFor({ state: 'detached' });
  };
  await onCall.load('gatepolicies/overnight');
  await onCall.row('thumbnail-backfill').getByText('Let this job through').click();
  await textOf(dialog).toContain('It is now held by power-price.');
  await onCall.screenshot('pass');
  await confirm('Let it through', 'paper deadline');
  await expect.poll(() => started('vision', 'thumbnail-backfill')).toBe(true);
  expect(await started('vision', 'reindex-archive')).toBe(false);

  await onCall.main.getByText('Close for…').click();
  await confirm('Close it', 'repair');
  await textOf(onCall.main.getByRole('alert')).toContain(
    'Closed by override: repair it holds every job Made by on-call. It ends at'
  );
  await onCall.choose('Overrides');
  await textOf(onCall.row('paper deadline')).toContain(
    'Lets Job vision/thumbnail-backfill through every policy on-call paper deadline 1 In force'
  );
  await onCall.row('repair').getByText('End it now').click();
  await textOf(onCall.row('repair')).toContain('Ended by on-call');
  await onCall.screenshot('overrides');

  await onCall.load('gatepolicies/everything');
  await onCall.main.getByText('Open for…').click();
  await dialog.getByLabel('freeze (http)').uncheck();
  await onCall.screenshot('open');
  await confirm('Open it', 'sensor fault');
  await textOf(onCall.main.getByRole('alert')).toContain('it passes room-heat, but not freeze');
  await expect.poll(() => started('vision', 'next-in')).toBe(true);
});

test('a page that has lost its watch says so, stops its clocks, and catches up', async () => {
  await bed.fault('watches/cut');
  await textOf(tab.main.getByRole('alert')).toContain('This page is not live');
  const clock = tab.row('reindex-archive').locator('[data-label=Waited]');
  const shown = await clock.innerText();
  await tab.page.waitForTimeout(2500);
  expect(await clock.innerText()).toBe(shown);
  await tab.screenshot('not-live');
  await bed.submit('vision', 'meanwhile', 'night', 1);
  await bed.fault('watches/mend');
  await textOf(tab.main.getByRole('alert')).toBe('');
  await textOf(tab.row('meanwhile')).toContain('power-price');
});

test('with Sluice frozen, nothing reads as Open or Ready', async () => {
  await tab.choose('Gate Policies');
  await bed.fault('sluice/freeze');
  await textOf(tab.main.getByRole('alert')).toContain('Sluice is not deciding');
  await textOf(tab.row('training')).toMatch(/temperature: Was Open.* Was Ready/);
  await tab.screenshot('frozen');
  await bed.fault('sluice/thaw');
  await textOf(tab.main.getByRole('alert')).toBe('');
  await tab.follow('training');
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
  // This Kueue stores v1beta2, which drops the field. An older one would return it.
  await tab.page.route(/v1beta1\/admissionchecks\?$/, async route => {
    const response = await route.fetch();
    if (!response.ok()) {
      return route.fulfill({ response });
    }
    const json = await response.json();
    for (const { spec } of json.items ?? []) {
      spec.retryDelayMinutes = 15;
    }
    await route.fulfill({ response, json });
  });
  await bed.serveOnly('kueue.x-k8s.io', ['v1beta1']);
  await expect.poll(() => bed.versionsOf('kueue.x-k8s.io')).toEqual(['v1beta1']);
  // The API server refuses lists while it rebuilds its caches.
  for (const plural of ['admissionchecks', 'clusterqueues', 'workloads']) {
    await expect
      .poll(() => bed.get(`/apis/kueue.x-k8s.io/v1beta1/${plural}`))
      .toHaveProperty('items');
  }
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
