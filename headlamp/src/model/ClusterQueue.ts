import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Health, healthOf, kueueVersion, Resource } from './common';

interface Spec {
  admissionChecksStrategy?: { admissionChecks?: { name: string; onFlavors?: string[] }[] };
}

export class ClusterQueue extends KubeObject<Resource<Spec, { pendingWorkloads?: number }>> {
  static kind = 'ClusterQueue';
  static apiName = 'clusterqueues';
  static apiVersion = kueueVersion;
  static isNamespaced = false;

  readonly foreign = true;

  /** The flavors that a check applies to: empty for all, undefined if the queue does not use it. */
  flavorsCheckedBy(check: string): string[] | undefined {
    const { admissionChecksStrategy } = this.jsonData.spec ?? {};
    const rule = admissionChecksStrategy?.admissionChecks?.find(({ name }) => name === check);
    return rule && (rule.onFlavors ?? []);
  }

  get pending(): number {
    return this.jsonData.status?.pendingWorkloads ?? 0;
  }

  get health(): Health {
    return healthOf(this.jsonData, 'Active');
  }
}
