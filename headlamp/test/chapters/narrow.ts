import { expect, test } from 'vitest';
import { textOf } from '../browser';
import { anotherTab } from '../story';

test('at 400 px nothing is cut off, in either theme, and a list can be sorted', async () => {
  for (const colorScheme of ['light', 'dark'] as const) {
    const narrow = await anotherTab({ user: 'on-call', width: 400, colorScheme });
    await narrow.load('gateproviders');
    await textOf(narrow.main.locator('tbody tr').first()).toMatch(/^azure/);
    await narrow.sortBy('Name');
    await narrow.sortBy('Name');
    await textOf(narrow.main.locator('tbody tr').first()).toMatch(/^prometheus/);
    for (const [route, words] of [
      ['waiting', 'power-price: 31.5'],
      ['gatepolicies', 'room-heat: Closed'],
      ['gatepolicies/teams', 'topped up'],
      ['overrides', 'tickets.example.com'],
      ['gatepolicies/everything', 'Standard_ND96'],
    ]) {
      await narrow.go(route);
      await textOf(narrow.main).toContain(words);
      await expect.poll(() => narrow.cutOff()).toEqual([]);
      await narrow.screenshot(`narrow-${route.replace('/', '-')}-${colorScheme}`);
    }
  }
});
