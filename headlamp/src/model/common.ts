import type { KubeObjectInterface } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';

export const kueueVersion = 'kueue.x-k8s.io/v1beta2';
export const sluiceVersion = 'sluice.dev/v1alpha1';

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export interface Resource<Spec, Status = object> extends KubeObjectInterface {
  spec?: Spec;
  status?: Status & { conditions?: Condition[] };
}

export function conditionOf(resource: Resource<unknown>, type: string): Condition | undefined {
  return resource.status?.conditions?.find(condition => condition.type === type);
}

export interface Health {
  /** `outdated` is a condition written before the last edit; `unreported` is none at all. */
  state: 'good' | 'bad' | 'outdated' | 'unreported';
  message?: string;
}

export function healthOf(resource: Resource<unknown>, type: string): Health {
  const condition = conditionOf(resource, type);
  if (!condition || condition.status === 'Unknown') {
    return { state: 'unreported', message: condition?.message };
  }
  // Some controllers leave observedGeneration out.
  if ((condition.observedGeneration || Infinity) < (resource.metadata.generation ?? 0)) {
    return { state: 'outdated' };
  }
  return { state: condition.status === 'True' ? 'good' : 'bad', message: condition.message };
}

/** Milliseconds since the epoch, if the value is a time. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === 'string' ? Date.parse(value) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

export function named<T extends { getName(): string }>(
  items: T[] | null,
  name: string | undefined
): T | undefined {
  return items?.find(item => item.getName() === name);
}
