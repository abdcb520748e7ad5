import { ApiProxy, K8s } from '@kinvolk/headlamp-plugin/lib';
import { createContext, ReactElement, ReactNode, useContext, useEffect, useState } from 'react';
import { timeOf } from '../model/common';
import { GatePolicy } from '../model/GatePolicy';
import { useLostAt } from './followers';
import { useListing } from './useListing';

const askMilliseconds = 4000;
const usualNamespace = 'sluice-system';

/** The time of Sluice's last pass, if it is known to have stopped making them. */
const StoppedAt = createContext<number | undefined>(undefined);

export function useStoppedAt(): number | undefined {
  return useContext(StoppedAt);
}

/** Whether what the page shows of Sluice's own may no longer be so. */
export function useOutdated(): boolean {
  const [lostAt, stoppedAt] = [useLostAt(), useStoppedAt()];
  return lostAt !== undefined || stoppedAt !== undefined;
}

/** Reads the Lease that Sluice renews only while it decides. */
export function Heartbeat({ children }: { children: ReactNode }): ReactElement {
  const cluster = K8s.useCluster();
  const policies = useListing(GatePolicy).items;
  const namespace =
    policies?.find(it => it.controllerNamespace)?.controllerNamespace ?? usualNamespace;
  const [stoppedAt, setStoppedAt] = useState<number>();
  useEffect(() => {
    const ask = (): void => {
      lastPassIfStopped(cluster, namespace).then(setStoppedAt, () => undefined);
    };
    ask();
    const timer = setInterval(ask, askMilliseconds);
    return () => clearInterval(timer);
  }, [cluster, namespace]);
  return <StoppedAt.Provider value={stoppedAt}>{children}</StoppedAt.Provider>;
}

async function lastPassIfStopped(
  cluster: string | null,
  namespace: string
): Promise<number | undefined> {
  const reply: Response = await ApiProxy.request(
    `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/sluice-passes`,
    { cluster, isJSON: false, cache: 'no-store' }
  );
  const { spec } = await reply.json();
  // The browser's own clock may be wrong.
  const now = timeOf(reply.headers.get('Date')) ?? Date.now();
  const renewed = timeOf(spec.renewTime) ?? now;
  return now - renewed > spec.leaseDurationSeconds * 1000 ? renewed : undefined;
}
