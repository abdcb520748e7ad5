export type GateState = 'Open' | 'Closed' | 'Unknown';

type Limits = Record<string, string | number>;

export interface GateSpec {
  name: string;
  provider?: string;
  when?: string;
  hold?: string;
  promql?: { query: string; threshold?: object; headroom?: { demand: string | number } };
  tenantQuota?: { tenant?: string; limits?: Limits };
  http?: { path?: string; open: string };
  cloud?: { pools?: { flavor: string; instanceType?: string; capacityType?: string }[] };
  plugin?: { name: string };
}

export interface GateStatus {
  name: string;
  state: GateState;
  value?: number;
  bound?: string;
  claimed?: number;
  readAt?: string;
  waiting?: number;
  message?: string;
}

export interface Gate {
  spec: GateSpec;
  /** Missing while the policy is unused or invalid. */
  status?: GateStatus;
}

/** The gate's type, as the API spells it. */
export function typeOf(spec: GateSpec): string {
  if (spec.promql) {
    return spec.promql.headroom ? 'headroom' : 'threshold';
  }
  return (['tenantQuota', 'http', 'cloud', 'plugin'] as const).find(type => spec[type]) ?? '';
}

/** What the gate asks, as pairs of an API field and its value. */
export function questionOf(spec: GateSpec): [field: string, value: string][] {
  const { promql, tenantQuota, http, cloud, plugin } = spec;
  const pools = cloud?.pools?.map(pool =>
    [pool.flavor, pool.instanceType, pool.capacityType].filter(Boolean).join(' ')
  );
  const fields = {
    query: promql?.query.trim(),
    demand: promql?.headroom?.demand.toString(),
    tenant: tenantQuota && (tenantQuota.tenant ?? 'workload.namespace'),
    limits: Object.entries(tenantQuota?.limits ?? {})
      .map(([resource, most]) => `${resource}: ${most}`)
      .join(', '),
    path: http?.path,
    open: http?.open,
    pools: pools?.join('\n'),
    plugin: plugin?.name,
    when: spec.when,
  };
  return Object.entries(fields).filter((pair): pair is [string, string] => Boolean(pair[1]));
}
