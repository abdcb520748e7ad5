import { K8s } from '@kinvolk/headlamp-plugin/lib';
import { useState } from 'react';
import { sluiceVersion } from '../model/common';
import { Period, UsageMetadata, usageNames } from '../model/usage';
import { Failure, read } from './read';

const path = `/apis/${sluiceVersion}/gateusages`;
const onlyMetadata = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
/** A budget can have 400 periods, each with a thousand tenants. */
const atOnce = 3;

interface Loaded {
  /** The latest first. */
  periods: Period[];
  /** The GateUsages that are still to be fetched. */
  rest: string[];
}

export interface PastPeriods {
  /** Missing until some have been asked for. */
  loaded?: Loaded;
  loading: boolean;
  failure?: Failure;
  loadMore: () => void;
}

async function begin(cluster: string | null, record: string): Promise<Loaded> {
  type List = { items: { metadata: UsageMetadata }[] | null };
  const { items } = await read<List>(cluster, path, { accept: onlyMetadata });
  const all = (items ?? []).map(it => it.metadata);
  return { periods: [], rest: usageNames(record, all) };
}

async function next(cluster: string | null, record: string, before?: Loaded): Promise<Loaded> {
  const { periods, rest } = before ?? (await begin(cluster, record));
  const fetched = await Promise.all(
    rest.slice(0, atOnce).map(name => read<{ spec: Period }>(cluster, `${path}/${name}`))
  );
  const own = fetched.map(({ spec }) => spec).filter(it => it.record === record);
  return { periods: [...periods, ...own], rest: rest.slice(atOnce) };
}

/** A budget's ended periods. Nothing is fetched until it is asked for. */
export function usePastPeriods(record: string): PastPeriods {
  const cluster = K8s.useCluster();
  const [loaded, setLoaded] = useState<Loaded>();
  const [loading, setLoading] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  function loadMore(): void {
    setLoading(true);
    setFailure(undefined);
    next(cluster, record, loaded)
      .then(setLoaded, setFailure)
      .finally(() => setLoading(false));
  }
  return { loaded, loading, failure, loadMore };
}
