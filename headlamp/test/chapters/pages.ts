import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab, bed, policies, tab } from '../story';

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
