import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { kueueVersion, Resource } from './common';

export class LocalQueue extends KubeObject<Resource<{ clusterQueue?: string }>> {
  static kind = 'LocalQueue';
  static apiName = 'localqueues';
  static apiVersion = kueueVersion;
  static isNamespaced = true;

  get clusterQueue(): string | undefined {
    return this.jsonData.spec?.clusterQueue;
  }
}
