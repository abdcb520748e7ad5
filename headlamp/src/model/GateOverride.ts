import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Condition, conditionOf, Resource, sluiceVersion } from './common';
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
  state: 'Open' | 'Closed' | 'TopUp';
  policy?: string;
  namespace?: string;
  job?: JobReference;
  topUp?: { gate: string; limit: string; tenant: string; hours: string | number };
  gates?: string[];
  until?: string;
  reason: string;
  by: string;
}

/** `Unreported` is one that Sluice has yet to see. */
export type Standing = 'InForce' | 'NoEffect' | 'Ended' | 'Unreported';

export class GateOverride extends KubeObject<Resource<OverrideSpec, { passedTotal?: number }>> {
  static kind = 'GateOverride';
  static apiName = 'gateoverrides';
  static apiVersion = sluiceVersion;
  static isNamespaced = false;

  get spec(): OverrideSpec {
    return this.jsonData.spec as OverrideSpec;
  }

  get passed(): number {
    return this.jsonData.status?.passedTotal ?? 0;
  }

  get ready(): Condition | undefined {
    return conditionOf(this.jsonData, 'Ready');
  }

  get standing(): Standing {
    const { ready } = this;
    if (!ready) {
      return 'Unreported';
    }
    if (ready.status === 'True') {
      return 'InForce';
    }
    return ready.reason === 'Ended' ? 'Ended' : 'NoEffect';
  }

  /** Whether it has ended, or someone has told Sluice to end it. */
  get over(): boolean {
    return this.standing === 'Ended' || this.metadata.annotations?.[endedBy] !== undefined;
  }
}
