import { K8s } from '@kinvolk/headlamp-plugin/lib';
import type { KubeObjectClass } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { useMemo } from 'react';
import { useApiGroups } from './Discovery';

/** The objects of one kind, kept up to date by a watch. */
export interface Listing<T> {
  kind: KubeObjectClass;
  /** Null while loading, and if there is nothing but a problem. */
  items: T[] | null;
  /** False if the cluster serves none of the kind's versions. */
  installed: boolean;
  error: { status?: number; message: string; namespace?: string } | null;
}

export function useListing<Kind extends KubeObjectClass>(
  kind: Kind,
  namespaces?: string[]
): Listing<InstanceType<Kind>> {
  const served = useApiGroups().flatMap(group => group.versions.map(it => it.groupVersion));
  const versions = [kind.apiVersion].flat();
  const version = versions.find(it => served.includes(it));
  // Given several versions, Headlamp lists everything in each and takes whichever answers first.
  const apiVersion = version ?? versions[0];
  const pinned = useMemo(
    () =>
      class extends (kind as KubeObjectClass) {
        static apiVersion = apiVersion;
      },
    [kind, apiVersion]
  );
  // Objects refer to each other by name, which means nothing across clusters.
  const cluster = K8s.useCluster();
  const clusters = useMemo(() => (version && cluster ? [cluster] : []), [version, cluster]);
  const { items, error } = pinned.useList({ clusters, namespace: namespaces });
  return {
    kind,
    items: error && !items?.length ? null : (items as InstanceType<Kind>[] | null),
    installed: Boolean(version),
    error,
  };
}
