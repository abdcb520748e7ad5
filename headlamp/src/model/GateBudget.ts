import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Resource, sluiceVersion } from './common';
import { parseQuantity } from './format';
import { TenantLimits } from './tenants';

interface Hours {
  spent: number;
  promised?: number;
  limit?: number;
  /** It is a part of the limit. */
  toppedUp?: number;
}

export interface TenantBudget {
  name: string;
  resources: Record<string, Hours>;
}

interface Status {
  periodEnd?: string;
  tenants?: TenantBudget[];
}

/** One tenant's hours against one limit. */
export interface BudgetEntry extends Hours {
  tenant: string;
  /** The limit's. */
  name: string;
  promised: number;
  left?: number;
}

export class GateBudget extends KubeObject<Resource<object, Status>> {
  static kind = 'GateBudget';
  static apiName = 'gatebudgets';
  static apiVersion = sluiceVersion;
  static isNamespaced = false;

  get periodEnd(): string | undefined {
    return this.jsonData.status?.periodEnd;
  }

  get tenants(): TenantBudget[] {
    return this.jsonData.status?.tenants ?? [];
  }
}

export function entriesOf(tenants: TenantBudget[]): BudgetEntry[] {
  return tenants.flatMap(({ name: tenant, resources }) =>
    Object.entries(resources).map(([name, { spent, promised = 0, limit, toppedUp }]) => {
      const left = limit === undefined ? undefined : limit - spent - promised;
      return { tenant, name, spent, promised, limit, toppedUp, left };
    })
  );
}

/** A record has only those that have used something. This adds the tenants that the gate names. */
export function withNamedTenants(recorded: TenantBudget[], gate: TenantLimits): TenantBudget[] {
  const all = new Map(recorded.map(({ name, resources }) => [name, resources]));
  for (const { tenant, limits } of gate.overrides ?? []) {
    const unused = Object.entries({ ...gate.limits, ...limits }).map(([name, most]) => [
      name,
      { spent: 0, limit: parseQuantity(most) },
    ]);
    all.set(tenant, { ...Object.fromEntries(unused), ...all.get(tenant) });
  }
  return [...all]
    .map(([name, resources]) => ({ name, resources }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
