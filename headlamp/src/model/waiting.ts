import type { GatePolicy } from './GatePolicy';
import { parseMessage, Reason } from './message';
import type { Workload } from './Workload';

/** One check's part in a wait. */
export interface Hold {
  check: string;
  reasons: Reason[];
  /** What Sluice says happens next. */
  next?: string;
  /** Set if Kueue has wiped Sluice's message: the policy's gates that hold any Workload now. */
  likelyGates?: string[];
}

export interface Wait {
  workload: Workload;
  holds: Hold[];
  since: number;
  /** Set while the Workload backs off. */
  retryAt?: number;
  attempts: number;
}

export type PolicyOf = (check: string) => GatePolicy | undefined;

/** Why a Workload waits, unless no check holds it: it may be running, or only waiting for quota. */
export function waitOf(workload: Workload, policyOf: PolicyOf, now: number): Wait | undefined {
  if (!workload.pending) {
    return undefined;
  }
  const { record, reservedAt, requeueAt = 0, checks } = workload;
  const retryAt = requeueAt > now ? requeueAt : undefined;
  let names: string[] = [];
  if (reservedAt !== undefined) {
    names = checks.filter(({ state }) => state !== 'Ready').map(({ name }) => name);
  } else if (retryAt) {
    // Without quota every entry is Pending, or gone, whichever check sent the Workload back.
    const retried = checks.filter(({ state, retryCount }) => state === 'Retry' || retryCount);
    names = [...new Set([...(record?.checks ?? []), ...retried.map(({ name }) => name)])];
  }
  if (names.length === 0) {
    return undefined;
  }
  return {
    workload,
    holds: names.map(name => holdOf(workload, name, policyOf(name))),
    since: record?.heldSince ?? reservedAt ?? workload.createdAt,
    retryAt,
    attempts: record?.attempts ?? Math.max(0, ...checks.map(({ retryCount = 0 }) => retryCount)),
  };
}

function holdOf(workload: Workload, check: string, policy: GatePolicy | undefined): Hold {
  const message = workload.checks.find(({ name }) => name === check)?.message ?? '';
  const explanation = parseMessage(
    message,
    policy?.gates.map(({ spec }) => spec.name)
  );
  if (explanation) {
    return { check, ...explanation };
  }
  if (workload.reservedAt === undefined && workload.record?.checks.includes(check)) {
    const holding = policy?.gates.filter(({ status }) => status?.waiting) ?? [];
    return { check, reasons: [], likelyGates: holding.map(({ spec }) => spec.name) };
  }
  return { check, reasons: message ? [{ text: message }] : [] };
}

/** The waits on some checks, or on any, longest first. */
export function waitsOf(
  workloads: Workload[],
  policyOf: PolicyOf,
  now: number,
  checks?: string[]
): Wait[] {
  return workloads
    .flatMap(workload => waitOf(workload, policyOf, now) ?? [])
    .filter(({ holds }) => !checks || holds.some(({ check }) => checks.includes(check)))
    .sort((a, b) => a.since - b.since || a.workload.getName().localeCompare(b.workload.getName()));
}
