import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { routes } from '../routes';
import { conditionOf, Health, healthOf, Resource, sluiceVersion } from './common';
import { parseDuration } from './format';
import { Gate, GateSpec, GateStatus } from './gate';

/** One that is in force for all of a policy's jobs or those of one namespace, as Sluice reports it. */
export interface Override {
  /** Missing for the policy's own. */
  name?: string;
  state: 'Open' | 'Closed';
  namespace?: string;
  until?: string;
  reason?: string;
  by?: string;
  passes?: string[];
  message?: string;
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
  deadline?: { after: string; then: 'Admit' | 'Reject'; gates?: string[] };
  steer?: boolean;
}

interface Status {
  waiting?: number;
  gates?: GateStatus[];
  overrides?: Override[];
  controllerNamespace?: string;
  uncoveredFlavors?: { flavor: string; gate: string; message: string }[];
  unavoidableFlavors?: string[];
  lastValid?: { inForce?: boolean; spec: Spec };
}

const defaultBackoff: Backoff = { hold: '2m', initial: '30s', max: '10m', releaseQuota: true };

export class GatePolicy extends KubeObject<Resource<Spec, Status>> {
  static kind = 'GatePolicy';
  static apiName = 'gatepolicies';
  static apiVersion = sluiceVersion;
  static isNamespaced = false;

  static get detailsRoute(): string {
    return routes.policy;
  }

  static get listRoute(): string {
    return routes.policies;
  }

  /** Whether the spec is invalid, and its last valid version stands in. */
  get fallsBack(): boolean {
    return this.jsonData.status?.lastValid?.inForce ?? false;
  }

  /** What is in force. The mode is always the present one. */
  get spec(): Spec {
    const { spec = {}, status } = this.jsonData;
    return this.fallsBack ? { ...status?.lastValid?.spec, mode: spec.mode } : spec;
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

  /** Whether its gates only say which jobs they would pause. */
  get onlyReportsPauses(): boolean {
    return this.shadow || this.fallsBack;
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

  /** The gates' names, by how long a job that they hold keeps its quota. */
  get gatesByHold(): Map<string, string[]> {
    const all = new Map<string, string[]>();
    for (const { spec } of this.gates) {
      const slow = spec.tenantQuota ?? spec.budget ?? spec.schedule;
      const hold = spec.hold ?? (slow ? '0s' : this.backoff.hold);
      all.set(hold, [...(all.get(hold) ?? []), spec.name]);
    }
    return all.size > 0 ? all : new Map([[this.backoff.hold, []]]);
  }

  /** Whether a held Workload is ever sent to Retry. */
  get retries(): boolean {
    return [this.backoff.hold, ...this.gatesByHold.keys()].some(hold => hold !== 'Forever');
  }

  /** Whether no version of it can be applied. */
  get invalid(): boolean {
    return conditionOf(this.jsonData, 'Ready')?.reason === 'Invalid' && !this.fallsBack;
  }

  get controllerNamespace(): string | undefined {
    return this.jsonData.status?.controllerNamespace;
  }

  get uncoveredFlavors(): NonNullable<Status['uncoveredFlavors']> {
    return this.jsonData.status?.uncoveredFlavors ?? [];
  }

  get unavoidableFlavors(): string[] {
    return this.jsonData.status?.unavoidableFlavors ?? [];
  }

  get overrides(): Override[] {
    return this.jsonData.status?.overrides ?? [];
  }

  isChangedBy({ state, passes = [] }: Override): boolean {
    return state === 'Closed' ? !this.shadow : passes.length > 0;
  }

  /** Whether the override holds the jobs of every namespace. */
  isShutBy({ state, namespace }: Override): boolean {
    return state === 'Closed' && !namespace && !this.shadow;
  }

  /** The closures that hold any job of a namespace or, with none given, any job. */
  closuresFor(namespace?: string): Override[] {
    return this.overrides
      .filter(({ state }) => state === 'Closed')
      .filter(it => !namespace || !it.namespace || it.namespace === namespace);
  }

  /** The gates that the override passes for everyone, and that still hold jobs, such as those they cannot count. */
  holdingDespite({ passes = [], namespace }: Override): string[] {
    const holding = this.gates.filter(({ status }) => status?.waiting).map(({ spec }) => spec.name);
    return namespace ? [] : holding.filter(name => passes.includes(name));
  }
}
