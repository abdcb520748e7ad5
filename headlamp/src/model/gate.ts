import { formatClosure, formatMustFinish, formatRule, Schedule } from './schedule';
import { formatLimits, formatWeight, TenantLimits } from './tenants';

export type GateState = 'Open' | 'Closed' | 'Unknown';

type Threshold = Partial<Record<'below' | 'atMost' | 'above' | 'atLeast' | 'hysteresis', number>>;

interface Pool {
  flavor: string;
  instanceType?: string;
  instanceTypes?: string[];
  capacityType?: string;
  reservation?: string;
}

export interface PauseSpec {
  jobs: string;
  after?: string;
  rate?: { workloads: number; per: string };
}

export interface PauseStatus {
  paused?: number;
  due?: number;
  /** The first of those that are due, as namespace/name. */
  dueWorkloads?: string[];
  shortfall?: number;
  message?: string;
}

export interface GateSpec {
  name: string;
  provider?: string;
  when?: string;
  hold?: string;
  message?: string;
  promql?: { query: string; threshold?: Threshold; headroom?: { demand: string | number } };
  tenantQuota?: TenantLimits;
  budget?: TenantLimits & { per: string; assume?: string; record?: string };
  schedule?: Schedule;
  http?: { path?: string; open: string };
  cloud?: { pools?: Pool[]; uncovered?: string };
  plugin?: { name: string };
  pause?: PauseSpec;
}

export interface GateStatus {
  name: string;
  state: GateState;
  value?: number;
  bound?: string;
  lower?: number;
  upper?: number;
  claimed?: number;
  readAt?: string;
  waiting?: number;
  message?: string;
  pause?: PauseStatus;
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
  const types = ['tenantQuota', 'budget', 'schedule', 'http', 'cloud', 'plugin'] as const;
  return types.find(type => spec[type]) ?? '';
}

/** The name of the GateBudget that keeps what a budget gate's tenants have spent. */
export function recordOf(policy: string, spec: GateSpec): string {
  return spec.budget?.record ?? `${policy}.${spec.name}`;
}

/** What the gate asks, as pairs of an API field and its value. */
export function questionOf(spec: GateSpec): [field: string, value: string][] {
  const { promql, budget, schedule, http, cloud, plugin } = spec;
  const tenants = spec.tenantQuota ?? budget;
  const pools = cloud?.pools?.map(pool =>
    [pool.flavor, pool.instanceType, pool.instanceTypes, pool.capacityType, pool.reservation]
      .filter(Boolean)
      .join(' ')
  );
  const fields = {
    query: promql?.query.trim(),
    demand: promql?.headroom?.demand.toString(),
    tenant: tenants && (tenants.tenant ?? 'workload.namespace'),
    limits: formatLimits(tenants?.limits),
    overrides: tenants?.overrides
      ?.map(it => `${it.tenant} has ${formatLimits(it.limits)}`)
      .join('\n'),
    weights: tenants?.weights?.map(formatWeight).join('\n'),
    per: budget?.per,
    path: http?.path,
    open: http?.open ?? schedule?.open?.map(formatRule).join('\n'),
    closed: schedule?.closed?.map(formatClosure).join('\n'),
    mustFinish: schedule && formatMustFinish(schedule),
    assume: budget?.assume ?? schedule?.mustFinish?.assume,
    record: budget?.record,
    pools: pools?.join('\n'),
    uncovered: cloud && (cloud.uncovered ?? 'Hold'),
    plugin: plugin?.name,
    when: spec.when,
    message: spec.message,
  };
  return Object.entries(fields).filter((pair): pair is [string, string] => Boolean(pair[1]));
}
