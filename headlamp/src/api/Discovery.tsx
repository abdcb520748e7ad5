import { ApiProxy, K8s, useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Loader } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { createContext, ReactElement, ReactNode, useContext, useEffect, useState } from 'react';
import { Notice } from '../components/Notice';

interface ApiGroup {
  name: string;
  versions: { groupVersion: string }[];
  preferredVersion: { groupVersion: string };
}

/** How soon a page notices that Kueue or Sluice has been installed. */
const refreshMilliseconds = 15_000;

const Groups = createContext<ApiGroup[]>([]);

export function useApiGroups(): ApiGroup[] {
  return useContext(Groups);
}

/** Shows its children once it is known which APIs the cluster serves. */
export function Discovery({ children }: { children: ReactNode }): ReactElement {
  const { t } = useTranslation();
  const cluster = K8s.useCluster();
  const [groups, setGroups] = useState<ApiGroup[]>();
  const [error, setError] = useState<Error>();
  useEffect(() => {
    const ask = (): void => {
      ApiProxy.request('/apis', { cluster }).then(reply => setGroups(reply.groups), setError);
    };
    ask();
    const timer = setInterval(ask, refreshMilliseconds);
    return () => clearInterval(timer);
  }, [cluster]);

  if (groups) {
    return <Groups.Provider value={groups}>{children}</Groups.Provider>;
  }
  return error ? (
    <Notice severity="error">
      {t('The cluster did not answer ({{error}}).', { error: error.message })}
    </Notice>
  ) : (
    <Loader title={t('Loading')} />
  );
}
