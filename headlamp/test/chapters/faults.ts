import { Route } from 'playwright-core';
import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab, bed, policies, tab } from '../story';

test('a page that has lost its watch says so, stops its clocks, and catches up', async () => {
  await tab.choose('Waiting Workloads');
  await tab.row('reindex-archive').waitFor();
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

test('a page that is left while it lists opens no watch', async () => {
  const list = /\/gateproviders\?/;
  const held: Route[] = [];
  await tab.page.route(list, route => held.push(route));
  await tab.choose('Gate Providers');
  await expect.poll(() => held).toHaveLength(1);
  await tab.choose('Overrides');
  // A list is followed for a second after its page has gone.
  await tab.page.waitForTimeout(1500);
  await held[0].continue();
  await tab.page.unroute(list);
  await tab.page.waitForTimeout(1000);
  await expect
    .poll(() => tab.sockets.filter(it => list.test(it.url()) && !it.isClosed()))
    .toEqual([]);
});

test("a reply from Headlamp's cache is never shown as live", async () => {
  // A recent Headlamp caches only what has no query.
  const reads = tab.requests.filter(url => /\/(leases|sluice\.dev\/v1alpha1)\//.test(url));
  expect(reads.filter(url => !new URL(url).search)).toEqual([]);
  const cached = /\/(gateproviders|sluice-passes)\?/;
  const old = { json: { items: [] }, headers: { 'X-Headlamp-Cache': 'true' } };
  await tab.page.route(cached, route => route.fulfill(old));
  await tab.choose('Gate Providers');
  await textOf(tab.main.getByRole('alert')).toMatch(/not live.* --cache-enabled.* Could not list/);
  await tab.page.unroute(cached);
  await tab.row('prometheus').waitFor();
});

test('with Sluice frozen, nothing reads as Open or Ready, and a missing Lease is noticed', async () => {
  await tab.choose('Gate Policies');
  await bed.fault('sluice/freeze');
  await textOf(tab.main.getByRole('alert')).toContain('Sluice is not deciding');
  await textOf(tab.row('training')).toMatch(/temperature: Was Open.* Was Ready/);
  await tab.screenshot('frozen');
  await bed.delete('/apis/coordination.k8s.io/v1/namespaces/sluice-system/leases/sluice-passes');
  await textOf(tab.main.getByRole('alert')).toContain('There is no Lease sluice-passes');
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

test('with no Sluice and too old a Kueue, the pages say which is missing', async () => {
  await bed.serveOnly('kueue.x-k8s.io', ['v1beta1']);
  await bed.serveOnly('sluice.dev', []);
  await expect.poll(() => bed.versionsOf('kueue.x-k8s.io')).toEqual(['v1beta1']);
  await expect.poll(() => bed.versionsOf('sluice.dev')).toEqual([]);
  await tab.choose('Waiting Workloads');
  await textOf(tab.main.getByRole('alert')).toMatch(/Kueue is not installed.*v1beta2/);
  await tab.screenshot('not-installed');
  await tab.choose('Gate Policies');
  await textOf(tab.main.getByRole('alert')).toContain('Sluice is not installed');
});
