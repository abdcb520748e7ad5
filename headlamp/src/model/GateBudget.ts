import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Resource, sluiceVersions } from './common';

interface Hours {
  spent: number;
  promised?: number;
  limit?: number;
}

interface Status {
  periodEnd?: string;
  tenants?: { name: string; resources: Record<string, Hours> }[];
}

/** One tenant's hours of one resource. */
export interface BudgetEntry extends Hours {
  tenant: string;
  resource: string;
  promised: number;
  left?: number;
}

export class GateBudget extends KubeObject<Resource<object, Status>> {
  static kind = 'GateBudget';
  static apiName = 'gatebudgets';
  static apiVersion = sluiceVersions;
  static isNamespaced = false;

  get entries(): BudgetEntry[] {
    return (this.jsonData.status?.tenants ?? []).flatMap(({ name, resources }) =>
      Object.entries(resources).map(([resource, { spent, promised = 0, limit }]) => ({
        tenant: name,
        resource,
        spent,
        promised,
        limit,
        left: limit === undefined ? undefined : limit - spent - promised,
      }))
    );
  }
}
