import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Health, healthOf, kueueVersions, Resource } from './common';

interface Spec {
  /** Only in v1beta1. */
  admissionChecks?: string[];
  admissionChecksStrategy?: { admissionChecks?: { name: string; onFlavors?: string[] }[] };
}

export class ClusterQueue extends KubeObject<Resource<Spec>> {
  static kind = 'ClusterQueue';
  static apiName = 'clusterqueues';
  static apiVersion = kueueVersions;
  static isNamespaced = false;

  readonly foreign = true;

  /** The flavors that a check applies to: empty for all, undefined if the queue does not use it. */
  flavorsCheckedBy(check: string): string[] | undefined {
    const { admissionChecks, admissionChecksStrategy } = this.jsonData.spec ?? {};
    const rule = admissionChecksStrategy?.admissionChecks?.find(({ name }) => name === check);
    return rule || admissionChecks?.includes(check) ? rule?.onFlavors ?? [] : undefined;
  }

  get health(): Health {
    return healthOf(this.jsonData, 'Active');
  }
}
