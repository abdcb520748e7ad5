import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Resource, sluiceVersions, timeOf } from './common';
import { JobSize } from './size';

export const endedBy = 'sluice.dev/ended-by';

export interface JobReference {
  namespace: string;
  kind: string;
  name: string;
  uid: string;
  size?: JobSize;
}

export interface OverrideSpec {
  state: 'Open' | 'Closed';
  policy?: string;
  job?: JobReference;
  gates?: string[];
  until?: string;
  reason: string;
  by: string;
}

export class GateOverride extends KubeObject<Resource<OverrideSpec, { passedTotal?: number }>> {
  static kind = 'GateOverride';
  static apiName = 'gateoverrides';
  static apiVersion = sluiceVersions;
  static isNamespaced = false;

  get spec(): OverrideSpec {
    return this.jsonData.spec as OverrideSpec;
  }

  get endedBy(): string | undefined {
    return this.metadata.annotations?.[endedBy];
  }

  get passed(): number {
    return this.jsonData.status?.passedTotal ?? 0;
  }

  inForce(now: number): boolean {
    return this.endedBy === undefined && now < (timeOf(this.spec.until) ?? Infinity);
  }
}
