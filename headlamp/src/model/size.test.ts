import { expect, test } from 'vitest';
import { resource } from './fixtures';
import { PodSpec, sizeOf } from './size';
import { Workload } from './Workload';

const cpu = (amount: string, more?: object): object => ({
  resources: { requests: { cpu: amount } },
  ...more,
});

test.each<[string, PodSpec, object]>([
  ['containers add up', { containers: [cpu('100m'), cpu('0.07')] }, { cpu: '340m' }],
  [
    'a limit stands in for a missing request',
    { containers: [{ resources: { requests: { cpu: 1 }, limits: { cpu: 9, memory: '1.5Gi' } } }] },
    { cpu: '2', memory: '3072Mi' },
  ],
  ['an exponent is no suffix', { containers: [cpu('1e3'), cpu('1k')] }, { cpu: '4000' }],
  ['a request of 0 is left out', { containers: [cpu('0')] }, {}],
  [
    'an init container counts if it is larger',
    { initContainers: [cpu('5')], containers: [cpu('1')] },
    { cpu: '10' },
  ],
  [
    'a sidecar runs beside what follows it',
    { initContainers: [cpu('1', { restartPolicy: 'Always' }), cpu('3')], containers: [cpu('2')] },
    { cpu: '8' },
  ],
  [
    "the pod's own request wins, and overhead is added",
    { resources: { requests: { cpu: 4 } }, overhead: { cpu: 1 }, containers: [cpu('1')] },
    { cpu: '10' },
  ],
  ['a vast amount still fits a pass', { containers: [cpu('1e999')] }, { cpu: '100000000000000' }],
])('for two pods, %s', (_, spec, requests) => {
  expect(sizeOf([{ count: 2, template: { spec } }])).toEqual({ pods: 2, requests });
});

test('the run time is what earlier runs have left', () => {
  const spec = { podSets: [{ count: 1 }, { count: 3 }], maximumExecutionTimeSeconds: 600 };
  const status = { accumulatedPastExecutionTimeSeconds: 100 };
  const { size } = new Workload(resource('train', { spec, status }));
  expect(size).toEqual({ pods: 4, requests: {}, maxRunSeconds: 500 });
});
