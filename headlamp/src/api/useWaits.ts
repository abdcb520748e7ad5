import { useMemo } from 'react';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { ClusterQueue } from '../model/ClusterQueue';
import { LocalQueue } from '../model/LocalQueue';
import { faultsIn, Wait, waitsOf } from '../model/waiting';
import { Workload } from '../model/Workload';
import { clusterNow } from './clock';
import { useLostAt } from './followers';
import { Listing, useListing } from './useListing';

export function useWaits(namespaces: string[]): { workloads: Listing<Workload>; waits: Wait[] } {
  const workloads = useListing(Workload, namespaces);
  // These only add detail: a job's owner may well not be allowed to list them.
  const checks = useListing(AdmissionCheck).items;
  const clusterQueues = useListing(ClusterQueue).items;
  const localQueues = useListing(LocalQueue, namespaces).items;
  const lostAt = useLostAt();
  const waits = useMemo(
    () =>
      waitsOf(
        workloads.items ?? [],
        faultsIn(checks ?? [], clusterQueues ?? [], localQueues ?? []),
        lostAt ?? clusterNow()
      ),
    [workloads.items, checks, clusterQueues, localQueues, lostAt]
  );
  return { workloads, waits };
}
