import { describe, expect, test } from 'vitest';
import { AdmissionCheck } from './AdmissionCheck';
import { ClusterQueue } from './ClusterQueue';
import { resource } from './fixtures';
import { GatePolicy } from './GatePolicy';
import { GateProvider } from './GateProvider';

describe('AdmissionCheck', () => {
  const parameters = { apiGroup: 'sluice.dev', kind: 'GatePolicy', name: 'training' };

  test.each([
    [{ controllerName: 'sluice.dev/admission-check', parameters }, 'training'],
    [{ controllerName: 'sluice.dev/admission-check' }, undefined],
    [
      {
        controllerName: 'sluice.dev/admission-check',
        parameters: { ...parameters, apiGroup: 'example.com' },
      },
      undefined,
    ],
    [{ controllerName: 'example.com/other', parameters }, undefined],
  ])('%j has the policy %s', (spec, policy) => {
    expect(new AdmissionCheck(resource('check', { spec })).policyName).toBe(policy);
  });

  test.each([
    [undefined, 'unreported'],
    [{ status: 'Unknown' }, 'unreported'],
    [{ status: 'True' }, 'good'],
    [{ status: 'True', observedGeneration: 2 }, 'good'],
    [{ status: 'True', observedGeneration: 1 }, 'outdated'],
    [{ status: 'False', observedGeneration: 2 }, 'bad'],
  ])('with Active %j at generation 2 is %s', (condition, state) => {
    const status = condition && { conditions: [{ type: 'Active', ...condition }] };
    expect(new AdmissionCheck(resource('check', { status }, { generation: 2 })).health.state).toBe(
      state
    );
  });
});

describe('ClusterQueue', () => {
  test.each([
    [{ admissionChecksStrategy: { admissionChecks: [{ name: 'heat' }] } }, []],
    [
      { admissionChecksStrategy: { admissionChecks: [{ name: 'heat', onFlavors: ['h100'] }] } },
      ['h100'],
    ],
    [{ admissionChecksStrategy: { admissionChecks: [{ name: 'other' }] } }, undefined],
    [undefined, undefined],
  ])('%j checks the flavors %j', (spec, flavors) => {
    expect(new ClusterQueue(resource('queue', { spec })).flavorsCheckedBy('heat')).toEqual(flavors);
  });
});

describe('GatePolicy', () => {
  const policy = (spec: object, status?: object): GatePolicy =>
    new GatePolicy(resource('policy', { spec, status }));

  test.each([
    [true, 'old', false],
    [undefined, 'new', true],
  ])('that is invalid, with inForce %s, shows the %s gate', (inForce, gate, invalid) => {
    const shown = policy(
      { mode: 'Shadow', gates: [{ name: 'new' }] },
      {
        lastValid: { inForce, spec: { mode: 'Enforce', gates: [{ name: 'old' }] } },
        conditions: [{ type: 'Ready', status: 'False', reason: 'Invalid' }],
      }
    );
    expect(shown.gates.map(({ spec }) => spec.name)).toEqual([gate]);
    expect([shown.invalid, shown.shadow]).toEqual([invalid, true]);
  });

  test.each([
    [undefined, '30s', '10m'],
    [{ initial: '1m' }, '1m', '10m'],
    [{ initial: '1h' }, '1h', '1h'],
    [{ max: '10s' }, '10s', '10s'],
  ])('the backoff %j runs from %s to %s', (backoff, initial, max) => {
    expect(policy({ backoff }).backoff).toEqual({ hold: '2m', initial, max, releaseQuota: true });
  });

  test.each([
    [{ promql: {} }, false],
    [{ promql: {}, hold: '1m' }, true],
    [{ tenantQuota: {} }, true],
    [{ schedule: {} }, true],
    [{ tenantQuota: {}, hold: 'Forever' }, false],
  ])('with hold: Forever, the gate %j retries: %s', (gate, retries) => {
    expect(policy({ backoff: { hold: 'Forever' }, gates: [gate] }).retries).toBe(retries);
  });

  test('gates and their status are paired by name', () => {
    const { gates } = policy(
      { gates: [{ name: 'new' }, { name: 'old' }] },
      { gates: [{ name: 'old', state: 'Open' }] }
    );
    expect(gates.map(({ status }) => status?.state)).toEqual([undefined, 'Open']);
  });

  test('a closure for one namespace shuts neither the policy nor another namespace', () => {
    const closure = { state: 'Closed', namespace: 'vision' } as const;
    const closed = policy({}, { overrides: [closure, { state: 'Open' }] });
    expect(closed.isShutBy(closure)).toBe(false);
    expect(closed.closuresFor('research')).toEqual([]);
    expect(closed.closuresFor('vision')).toEqual([closure]);
    expect(closed.closuresFor()).toEqual([closure]);
  });

  test('a closure changes nothing in Shadow mode', () => {
    expect(policy({ mode: 'Shadow' }).isChangedBy({ state: 'Closed' })).toBe(false);
    expect(policy({}).isChangedBy({ state: 'Closed' })).toBe(true);
  });
});

describe('GateProvider', () => {
  const provider = (spec: object): GateProvider => new GateProvider(resource('provider', { spec }));

  test.each([
    [{ http: { url: 'https://calendar.example' } }, 'http', 'https://calendar.example'],
    [{ aws: { region: 'us-east-1' } }, 'aws', 'us-east-1'],
    [{ gcp: { project: 'lab', region: 'us-central1' } }, 'gcp', 'lab, us-central1'],
    [{ azure: { subscriptionID: 'id', region: 'eastus2' } }, 'azure', 'id, eastus2'],
    [{}, undefined, ''],
  ])('%j is of type %s', (spec, type, target) => {
    expect([provider(spec).type, provider(spec).target]).toEqual([type, target]);
  });

  test('every reference to a Secret is found, and nothing that only looks like one', () => {
    const ref = { name: 'secret', key: 'key' };
    const prometheus = {
      tls: { cert: ref, key: ref },
      auth: { basic: { username: 'me', password: ref } },
      queryParams: ref,
    };
    expect(provider({ prometheus }).secrets.map(({ field }) => field)).toEqual([
      'tls.cert',
      'tls.key',
      'auth.basic.password',
    ]);
  });
});
