// What budget and tenantQuota gates have in common.

export type Limits = Record<string, string | number>;

export interface Weight {
  limit: string;
  resource: string;
  flavor?: string;
  weight?: string | number;
}

export interface TenantLimits {
  tenant?: string;
  limits?: Limits;
  overrides?: { tenant: string; limits?: Limits }[];
  weights?: Weight[];
}

export function formatLimits(limits: Limits = {}): string {
  return Object.entries(limits)
    .map(([name, most]) => `${name}: ${most}`)
    .join(', ');
}

export function formatWeight({ limit, resource, flavor, weight = 1 }: Weight): string {
  const counted = flavor ? `${resource} on ${flavor}` : resource;
  return `${limit}: ${counted} × ${weight}`;
}

/** A resource that a limit counts, which tells its unit. */
export function resourceOf({ weights }: TenantLimits, limit: string): string {
  return weights?.find(it => it.limit === limit)?.resource ?? limit;
}
