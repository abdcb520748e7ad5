import { K8s } from '@kinvolk/headlamp-plugin/lib';
import { createContext, ReactElement, ReactNode, useContext, useEffect, useState } from 'react';
import { timeOf } from '../model/common';
import { GatePolicy } from '../model/GatePolicy';
import { clusterNow } from './clock';
import { useLostAt } from './followers';
import { Failure, read } from './read';
import { useListing } from './useListing';

const askMilliseconds = 4000;
const usualNamespace = 'sluice-system';

/** Why Sluice is not known to be deciding. */
export type Silence =
  | { cause: 'stopped'; lastPass: number }
  | { cause: 'noLease'; namespace: string }
  | { cause: 'cached' };

const SilenceContext = createContext<Silence | undefined>(undefined);

export function useSilence(): Silence | undefined {
  return useContext(SilenceContext);
}

/** Whether what the page shows of Sluice's own may no longer be so. */
export function useOutdated(): boolean {
  const [lostAt, silence] = [useLostAt(), useSilence()];
  return lostAt !== undefined || silence !== undefined;
}

/** Reads the Lease that Sluice renews only while it decides. */
export function Heartbeat({ children }: { children: ReactNode }): ReactElement {
  const cluster = K8s.useCluster();
  const { items: policies, error } = useListing(GatePolicy);
  const namespace =
    policies?.find(it => it.controllerNamespace)?.controllerNamespace ?? usualNamespace;
  // With no policy, nothing waits for Sluice, and nothing says where its Lease would be.
  const expected = Boolean(policies?.length || error?.status === 403);
  const [silence, setSilence] = useState<Silence>();
  useEffect(() => {
    let wanted = true;
    const ask = (): void => {
      silenceOf(cluster, namespace, expected).then(
        found => wanted && setSilence(found),
        () => undefined
      );
    };
    ask();
    const timer = setInterval(ask, askMilliseconds);
    return () => {
      wanted = false;
      clearInterval(timer);
    };
  }, [cluster, namespace, expected]);
  return <SilenceContext.Provider value={silence}>{children}</SilenceContext.Provider>;
}

interface Lease {
  spec: { renewTime?: string; leaseDurationSeconds: number };
}

async function silenceOf(
  cluster: string | null,
  namespace: string,
  expected: boolean
): Promise<Silence | undefined> {
  const path = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/sluice-passes`;
  try {
    const { spec } = await read<Lease>(cluster, path);
    const lastPass = timeOf(spec.renewTime) ?? Infinity;
    const stopped = clusterNow() - lastPass > spec.leaseDurationSeconds * 1000;
    return stopped ? { cause: 'stopped', lastPass } : undefined;
  } catch (error) {
    const { status, cached } = error as Failure;
    if (cached) {
      return { cause: 'cached' };
    }
    if (status === 404) {
      return expected ? { cause: 'noLease', namespace } : undefined;
    }
    throw error;
  }
}
