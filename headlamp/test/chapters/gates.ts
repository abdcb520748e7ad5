import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab, bed, policies, started, tab } from '../story';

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

test('every type of gate has its card, a held job says when it starts, and a steered job why', async () => {
  await bed.set({ 'room_heat{flavor="hot"}': 40, 'room_heat{flavor="cool"}': 20 });
  await bed.apply('AZURE_PROVIDER');
  await bed.applyFile('more.yaml');
  await bed.queue('everything', ['hot', 'cool'], 8);
  await tab.choose('Gate Providers');
  await textOf(tab.row('azure')).toMatch(/^azure azure 0000.*, eastus2 Ready/);
  await tab.choose('Gate Policies');
  await tab.follow('everything');
  await textOf(tab.gate('room-heat')).toContain(
    'Closed 40 must be below 28, and once open it closes at 35'
  );
  await textOf(tab.gate('freeze')).toMatch(/http calendar.* Open .*path \/bed\/freeze/);
  await textOf(tab.gate('nights')).toMatch(/schedule.* Now: \w+ \d\d:\d\d Europe\/Berlin/);
  await tab.gate('nights').getByTitle('Open Sat 00:00–06:00').waitFor();
  await textOf(tab.gate('quota')).toContain('0 must be at most 960 vCPUs');
  await textOf(tab.main.getByRole('alert')).toContain('Gate quota does not cover flavor cool');

  const until = new Date(Date.now() + 10.5 * 3600_000).toISOString().replace(/\.\d+/, '');
  const override = { state: 'Closed', reason: 'repair', until };
  await bed.patch(`${policies}/everything`, { spec: { override } });
  await textOf(tab.main).toContain('Closed by override');
  await bed.submit('vision', 'first-in', 'everything', 8);
  await tab.follow('first-in');
  await textOf(tab.main).toMatch(
    new RegExp(`Starts Not before ${until}, which is in 10h\\. As of \\S+Z, which was \\d+s ago\\.`)
  );
  await tab.screenshot('starts');
  await bed.patch(`${policies}/everything`, { spec: { override: null } });
  await expect.poll(() => started('vision', 'first-in')).toBe(true);
  await textOf(tab.main).toContain('State Running');
  await textOf(tab.main).not.toMatch(/Starts|As of/);

  await tab.go('gatepolicies/everything');
  await bed.submit('vision', 'next-in', 'everything', 8);
  await textOf(tab.row('next-in')).toContain('Steered away from room=hot');
  await textOf(tab.gate('gpu-hours')).toMatch(/budget.* must be at most 500, [\d.]+ more promised/);
  await textOf(tab.row('nvidia.com/gpu')).toMatch(/^vision nvidia.com\/gpu [\d.]+ [\d.]+ 492 500$/);
  await tab.screenshot('every-gate');
  await tab.follow('next-in');
  await textOf(tab.main).toMatch(/State Steered .* Gates .*room-heat everything Closed/);
  await textOf(tab.main).not.toContain('No gate holds it');
});

test("a job behind a broken policy is listed with the policy's fault", async () => {
  await bed.queue('broken', ['h100']);
  await bed.submit('vision', 'stuck', 'broken', 1);
  await tab.choose('Gate Policies');
  await textOf(tab.row('broken')).toContain('1 in inactive queues');
  await tab.search('not ready');
  await tab.listed().toEqual(['broken']);
  await tab.search('bad');
  await tab.listed().toEqual([]);
  await tab.search('');
  await tab.follow('broken');
  await textOf(tab.row('stuck')).toMatch(/GateProvider "missing" does not exist.* Queue inactive/);
  await textOf(tab.main.getByRole('alert')).toContain(
    'Override has no effect: a try it passes no gate, as the policy is invalid'
  );
  await textOf(tab.gate('tide')).toContain('plugin Not read plugin example.com/tide');
  await tab.screenshot('broken');

  const owner = await anotherTab({ user: 'job-owner' });
  await owner.load('waiting?namespace=vision');
  await textOf(owner.row('stuck')).toContain('ClusterQueue broken is inactive');
});

test('a policy with a typo shows the version that is in force', async () => {
  await tab.choose('Gate Policies');
  await tab.follow('overnight');
  await bed.patch(`${policies}/overnight`, { spec: { backoff: { max: '1s' } } });
  await textOf(tab.main.getByRole('alert')).toMatch(/Generation \d+ is in force.*backoff.max/);
  await textOf(tab.main).toContain('20m – 1h');
  await textOf(tab.row('reindex-archive')).toContain('power-price');
  await tab.screenshot('last-valid');
  await bed.patch(`${policies}/overnight`, { spec: { backoff: { max: '1h' } } });
  await textOf(tab.main.getByRole('alert')).toBe('');
  await tab.choose('Waiting Workloads');
});
