import { ApiProxy, K8s } from '@kinvolk/headlamp-plugin/lib';
import { useEffect, useState } from 'react';

const retryMilliseconds = 2000;

async function review(verb: string, crd: string, name?: string): Promise<boolean> {
  const [resource, ...group] = crd.split('.');
  const { status } = await ApiProxy.post('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes: { verb, group: group.join('.'), resource, name } },
  });
  return status.allowed;
}

/** Whether the user may do this to a cluster-scoped resource, such as `gateoverrides.sluice.dev`. */
export function useMay(verb: string, crd: string, name?: string): boolean {
  const cluster = K8s.useCluster();
  const [allowed, setAllowed] = useState(false);
  useEffect(() => {
    let wanted = true;
    // A request that fails is no refusal, so it is made again.
    const ask = (): void => {
      if (wanted) {
        review(verb, crd, name).then(
          answer => wanted && setAllowed(answer),
          () => setTimeout(ask, retryMilliseconds)
        );
      }
    };
    ask();
    return () => {
      wanted = false;
    };
  }, [cluster, verb, crd, name]);
  return allowed;
}
