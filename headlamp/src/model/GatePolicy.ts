import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { routes } from '../routes';
import { Health, healthOf, Resource, sluiceVersions, timeOf } from './common';
import { parseDuration } from './format';
import { Gate, GateSpec, GateStatus } from './gate';

export interface Override {
  state: 'Open' | 'Closed';
  until?: string;
  reason?: string;
  gates?: string[];
}

export interface Backoff {
  hold: string;
  initial: string;
  max: string;
  releaseQuota: boolean;
}

interface Spec {
  gates?: GateSpec[];
  mode?: 'Enforce' | 'Shadow';
  queueing?: string;
  rampUp?: { workloads: number; per: string };
  backoff?: Partial<Backoff>;
  deadline?: { after: string; then: 'Admit' | 'Reject' };
  override?: Override;
}

const defaultBackoff: Backoff = { hold: '2m', initial: '30s', max: '10m', releaseQuota: true };

export class GatePolicy extends KubeObject<
  Resource<Spec, { waiting?: number; gates?: GateStatus[] }>
> {
  static kind = 'GatePolicy';
  static apiName = 'gatepolicies';
  static apiVersion = sluiceVersions;
  static isNamespaced = false;

  static get detailsRoute(): string {
    return routes.policy;
  }

  static get listRoute(): string {
    return routes.policies;
  }

  get spec(): Spec {
    return this.jsonData.spec ?? {};
  }

  get gates(): Gate[] {
    const statuses = this.jsonData.status?.gates;
    return (this.spec.gates ?? []).map(spec => ({
      spec,
      status: statuses?.find(({ name }) => name === spec.name),
    }));
  }

  get shadow(): boolean {
    return this.spec.mode === 'Shadow';
  }

  get waiting(): number {
    return this.jsonData.status?.waiting ?? 0;
  }

  get health(): Health {
    return healthOf(this.jsonData, 'Ready');
  }

  /** The backoff as Sluice applies it: a default gives way to the other end, if that is set. */
  get backoff(): Backoff {
    const backoff = { ...defaultBackoff, ...this.spec.backoff };
    if (parseDuration(backoff.initial) > parseDuration(backoff.max)) {
      backoff.initial = backoff.max = this.spec.backoff?.max ?? backoff.initial;
    }
    return backoff;
  }

  /** Whether a held Workload is ever sent to Retry. */
  get retries(): boolean {
    const holds = this.gates.map(
      ({ spec }) => spec.hold ?? (spec.tenantQuota ? '0s' : this.backoff.hold)
    );
    return [this.backoff.hold, ...holds].some(hold => hold !== 'Forever');
  }

  overrideAt(now: number): Override | undefined {
    const { override } = this.spec;
    return now < (timeOf(override?.until) ?? Infinity) ? override : undefined;
  }
}
