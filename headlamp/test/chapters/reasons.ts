import { test } from 'vitest';
import { textOf } from '../browser';
import { bed, kueue, onCallTab, tab } from '../story';

test("a rejected job's page names the gate", async () => {
  await bed.applyFile('reasons.yaml');
  await bed.queue('impatient', ['h100']);
  await bed.submit('vision', 'too-late', 'impatient', 1);
  await tab.go('waiting/vision/too-late');
  await textOf(tab.main).toMatch(/State Rejected .* never impatient Closed 1 at/);
  await tab.screenshot('rejected');
});

test('a check with no status lists the jobs of the queue that it halts', async () => {
  await bed.submit('vision', 'halted', 'scaled', 1);
  await tab.go('admissionchecks/autoscaler');
  await textOf(tab.row('halted')).toMatch(/The check has no status.* Queue inactive/);
});

test('a job whose Decision says Queued is listed with its gate', async () => {
  const onCall = await onCallTab();
  const message = JSON.stringify({
    version: 1,
    checks: [{ name: 'training', policy: 'training' }],
    holds: [
      { policy: 'training', gate: 'temperature', state: 'Closed', text: '91, needs below 85' },
    ],
  });
  const conditions = [{ type: 'sluice.dev/Decision', reason: 'Queued', message }];
  const workload = {
    metadata: { name: 'behind', namespace: 'queued', uid: 'u' },
    status: { conditions },
  };
  // The Workload is only in the reply, where Sluice cannot write another Decision over this one.
  const list = /\/namespaces\/queued\/workloads\?/;
  const { metadata } = await bed.get<{ metadata: object }>(`${kueue}/namespaces/queued/workloads`);
  await onCall.page.route(list, route => route.fulfill({ json: { metadata, items: [workload] } }));
  await onCall.go('waiting?namespace=queued');
  await textOf(onCall.row('behind')).toMatch(
    /temperature: 91, needs below 85 .* Queued has no quota/
  );
  await onCall.clearNamespaces();
  await onCall.page.unroute(list);
  await onCall.row('halted').waitFor();
});
