import { expect, test } from 'vitest';
import {
  formatAge,
  formatDelay,
  formatNumber,
  formatParameters,
  formatSpan,
  isPositiveLimit,
  parseDuration,
  parseQuantity,
} from './format';

test.each([
  ['0', 0],
  ['90s', 90],
  ['1h30m', 5400],
  ['1.5h', 5400],
  ['1w1d', 691_200],
  ['1m500ms', 60.5],
])('%s is %d seconds', (duration, seconds) => {
  expect(parseDuration(duration)).toBe(seconds);
});

test.each([
  ['85', 85],
  ['-0.5', -0.5],
  ['1e-05', 0.00001],
  ['1e+15', 1e15],
  ['64Gi', 2 ** 36],
  ['2k', 2000],
  ['500m', 0.5],
])('the bound %s is %d', (quantity, value) => {
  expect(parseQuantity(quantity)).toBe(value);
});

test.each([
  [0.1 + 0.2, false, '0.3'],
  [84.9999, false, '84.9999'],
  [123_456_789, false, '123456789'],
  [1.5 * 2 ** 30, true, '1.5Gi'],
  [512, true, '512'],
  [0, true, '0'],
])('%d (binary: %s) is shown as %s', (value, binary, shown) => {
  expect(formatNumber(value, binary)).toBe(shown);
});

test.each([
  [-5, '0s'],
  [0.9, '0s'],
  [45, '45s'],
  [60, '1m'],
  [200, '3m 20s'],
  [3605, '1h'],
  [187_260, '2d 4h'],
])('%d seconds are shown as %s', (seconds, shown) => {
  expect(formatSpan(seconds * 1000)).toBe(shown);
});

test.each([
  ['0s', '0s'],
  ['119.9s', '119s'],
  ['2m', '2m'],
  ['9m59s', '9m59s'],
  ['10m59s', '10m'],
  ['2h59m', '179m'],
  ['3h', '3h'],
  ['7h59m', '7h59m'],
  ['8h59m', '8h'],
  ['47h', '47h'],
  ['48h', '2d'],
  ['7d23h', '7d23h'],
  ['8d23h', '8d'],
  ['729d', '729d'],
  ['2y1d', '2y1d'],
  ['8y1d', '8y'],
])('an age of %s is shown as %s, as by kubectl', (duration, shown) => {
  expect(formatAge(parseDuration(duration) * 1000)).toBe(shown);
});

test('a delay is a range, unless its ends are the same', () => {
  expect(formatDelay({ initial: '30s', max: '10m' })).toBe('30s – 10m');
  expect(formatDelay({ initial: '1m', max: '60s' })).toBe('1m');
});

test('parameters are a kind and a name, or nothing', () => {
  expect(formatParameters({ kind: 'GatePolicy', name: 'a' })).toBe('GatePolicy/a');
  expect(formatParameters(undefined)).toBe('');
});

test('hours to add are a limit above 0', () => {
  const typed = ['100', '0.5', '64Gi', '', '0', '-1', '1e3', '2 h', '1,000'];
  expect(typed.filter(isPositiveLimit)).toEqual(['100', '0.5', '64Gi']);
});
