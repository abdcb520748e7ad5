import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactNode } from 'react';
import { startWords } from '../model/start';
import { Workload } from '../model/Workload';
import { useNow } from './time';

interface Row {
  name: string;
  value: ReactNode;
  hide: boolean;
}

/** When a held job starts, and when that was known. The rows follow the cluster's clock. */
export function useStartRows(workload: Workload): Row[] {
  const { t } = useTranslation();
  const { starts, asOf } = startWords(workload, useNow(), t);
  return [
    {
      name: t('Starts'),
      value: starts.map((line, i) => <div key={i}>{line}</div>),
      hide: starts.length === 0,
    },
    { name: t('As of'), value: asOf, hide: !asOf },
  ];
}
