// The cluster and the tab that the chapters share, and what is checked after every test.
import { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { Bed } from './bed';
import { launchChromium, Tab, TabOptions } from './browser';
import { buildSite } from './host/site';

export const policies = '/apis/sluice.dev/v1alpha1/gatepolicies';
export const kueue = '/apis/kueue.x-k8s.io/v1beta2';
export const temperature = 'DCGM_FI_DEV_GPU_TEMP';

let browser: Browser;
export let bed: Bed;
export let tab: Tab;
let onCall: Tab | undefined;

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
    await onCall?.screenshot('failure-on-call');
  }
  expect(tab.loads).toBe(1);
  expectWellBehaved(tab);
  expectWellBehaved(onCall ?? tab);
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

export async function anotherTab(options?: TabOptions): Promise<Tab> {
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

/** The tab of someone who may make overrides, and whose clock is 20 minutes slow. */
export async function onCallTab(): Promise<Tab> {
  if (!onCall) {
    onCall = await Tab.create(browser, bed.url, { user: 'on-call' });
    await onCall.page.addInitScript(() => {
      const { now } = Date;
      Date.now = () => now() - 20 * 60_000;
    });
    await onCall.load('gateproviders');
    await onCall.row('prometheus').waitFor();
  }
  return onCall;
}

export async function started(namespace: string, job: string): Promise<boolean> {
  const { spec } = await bed.get<{ spec: { suspend: boolean } }>(
    `/apis/batch/v1/namespaces/${namespace}/jobs/${job}`
  );
  return !spec.suspend;
}
