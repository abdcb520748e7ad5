import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';
import { useEffect, useState } from 'react';
import { useApiGroups } from './Discovery';

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

/** The name of the CRD of a cluster-scoped kind, if the cluster serves one. */
export function useCrdName(apiGroup: string, kind: string): string | undefined {
  const version = useApiGroups().find(({ name }) => name === apiGroup)?.preferredVersion
    .groupVersion;
  const [found, setFound] = useState<{ version: string; resources: ApiResource[] }>();
  useEffect(() => {
    if (version) {
      ApiProxy.request(`/apis/${version}`).then(
        ({ resources }) => setFound({ version, resources }),
        () => setFound(undefined)
      );
    }
  }, [version]);
  const resources = found?.version === version ? found?.resources : [];
  const resource = resources?.find(
    it => it.kind === kind && !it.namespaced && !it.name.includes('/')
  );
  return resource && `${resource.name}.${apiGroup}`;
}
