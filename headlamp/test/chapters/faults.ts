import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab, bed, policies, tab } from '../story';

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
