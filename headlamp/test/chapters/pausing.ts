import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { bed, onCallTab, policies, started, tab } from '../story';

/** No Job controller runs here, so the pods take as long to stop as the test wants. */
function setActivePods(active: number): Promise<void> {
  return bed.patch('/apis/batch/v1/namespaces/vision/jobs/long-run/status', { status: { active } });
}

test('a gate says which jobs it would pause, and when too little may be', async () => {
  await bed.applyFile('pausing.yaml');
  await bed.queue('site', ['h100']);
  await bed.submit('vision', 'long-run', 'site', 1);
  await tab.choose('Gate Policies');
  await tab.follow('site');
  await textOf(tab.gate('repairs')).toMatch(
    /Would pause running jobs where true once over for 0s no rate limit 0 paused closed for .* Would pause 1 now, in this order: vision\/long-run/
  );
  await textOf(tab.gate('watts')).toMatch(
    /at most 10 in any 1m .* Too little may be paused .* still over by 700\./
  );
  await tab.screenshot('would-pause');
});

test('a paused Job waits, also while its pods stop, and a pass starts it again', async () => {
  await expect.poll(() => started('vision', 'long-run')).toBe(true);
  await setActivePods(1);
  await bed.patch(`${policies}/site`, { spec: { mode: 'Enforce' } });
  await textOf(tab.row('long-run')).toMatch(/repairs: .* Paused its pods are stopping$/);

  const onCall = await onCallTab();
  await onCall.go('waiting/vision/long-run');
  await textOf(onCall.main).toMatch(
    /State Paused its pods are stopping Paused by Gate repairs of policy site, at .*new <b>chillers<\/b> & pumps.* Why repairs: .* Let this job through/
  );
  await onCall.screenshot('paused-job');

  await expect.poll(() => started('vision', 'long-run')).toBe(false);
  await setActivePods(0);
  await textOf(tab.row('long-run')).toMatch(/repairs: .* Paused quota given back$/);
  await textOf(tab.gate('repairs')).toMatch(/1 waiting .* Pauses running jobs .* 1 paused/);
  await tab.screenshot('paused');

  await onCall.main.getByText('Let this job through').click();
  await onCall.confirm('Let it through', 'nearly done');
  await expect.poll(() => started('vision', 'long-run')).toBe(true);
  await textOf(onCall.main).toContain('State Running Why');
  await tab.choose('Waiting Workloads');
});
