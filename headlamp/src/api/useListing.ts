import { K8s } from '@kinvolk/headlamp-plugin/lib';
import type { KubeObjectClass } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { useMemo } from 'react';
import { useApiGroups } from './Discovery';
import { useFollowed } from './followers';
import { Failure } from './read';

/** The objects of one kind, kept up to date by a watch. */
export interface Listing<T> {
  kind: KubeObjectClass;
  /** Null while loading, and if there is nothing but a problem. */
  items: T[] | null;
  /** False if the cluster does not serve the kind's version. */
  installed: boolean;
  /** Set if it is of some namespaces only. */
  partial: boolean;
  error?: Failure & { namespace?: string };
}

/** An object that has not changed keeps its instance, and all that was worked out from it. */
const instances = new WeakMap<object, object>();

/** With no namespaces it lists all. */
export function useListing<Kind extends KubeObjectClass>(
  kind: Kind,
  namespaces: string[] = [],
  fieldSelector?: string
): Listing<InstanceType<Kind>> {
  const served = useApiGroups().flatMap(group => group.versions.map(it => it.groupVersion));
  const version = [kind.apiVersion].flat().find(it => it === 'v1' || served.includes(it));
  // Objects refer to each other by name, which means nothing across clusters.
  const cluster = K8s.useCluster() ?? '';
  const root = version === 'v1' ? '/api/v1' : `/apis/${version}`;
  const scopes = namespaces.map(name => `/namespaces/${encodeURIComponent(name)}`);
  const states = useFollowed(
    (scopes.length > 0 ? scopes : [''])
      .filter(() => version)
      .map(scope => ({
        cluster,
        path: `${root}${scope}/${kind.apiName}`,
        query: fieldSelector ? { fieldSelector } : undefined,
      }))
  );
  const items = useMemo(() => {
    if (states.some(it => !it.objects && !it.failure) || !states.some(it => it.objects)) {
      return null;
    }
    return states
      .flatMap(it => it.objects ?? [])
      .map(json => {
        if (!instances.has(json)) {
          instances.set(json, new kind({ ...json, kind: kind.kind, apiVersion: version }, cluster));
        }
        return instances.get(json) as InstanceType<Kind>;
      });
  }, [states, kind, version, cluster]);
  const failed = states.findIndex(it => it.failure);
  const failure = states[failed]?.failure;
  return {
    kind,
    items,
    installed: Boolean(version),
    partial: namespaces.length > 0,
    error: failure && {
      status: failure.status,
      message: failure.message,
      namespace: namespaces[failed],
    },
  };
}
