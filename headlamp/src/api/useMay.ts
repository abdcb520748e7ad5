import { ApiProxy, K8s } from '@kinvolk/headlamp-plugin/lib';
import { useEffect, useState } from 'react';

/** Whether the user may do this to a cluster-scoped resource, such as `gateoverrides.sluice.dev`. */
export function useMay(verb: string, crd: string, name?: string): boolean {
  const cluster = K8s.useCluster();
  const [allowed, setAllowed] = useState(false);
  useEffect(() => {
    const [resource, ...group] = crd.split('.');
    ApiProxy.post('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { verb, group: group.join('.'), resource, name } },
    }).then(
      review => setAllowed(review.status.allowed),
      () => setAllowed(false)
    );
  }, [cluster, verb, crd, name]);
  return allowed;
}
