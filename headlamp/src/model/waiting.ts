import type { AdmissionCheck } from './AdmissionCheck';
import type { ClusterQueue } from './ClusterQueue';
import { Finding } from './decision';
import { Place, placesOf } from './line';
import type { LocalQueue } from './LocalQueue';
import type { Workload } from './Workload';

export interface Reason {
  gate?: string;
  text: string;
  finding?: Finding;
  place?: Place;
}

/** One check's part in a wait. */
export interface Hold {
  /** Missing if the queue is at fault, and the user cannot tell why. */
  check?: string;
  reasons: Reason[];
  /** What Sluice says happens next. */
  next?: string;
  /** Set if the check halts the queue by having no status. */
  unreported?: boolean;
}

export type Stage =
  | 'Held'
  | 'BackingOff'
  | 'Parked'
  | 'Paused'
  | 'Queued'
  | 'Steered'
  | 'QueueInactive';

export interface Wait {
  workload: Workload;
  stage: Stage;
  holds: Hold[];
  since: number;
  /** Set while the Workload backs off until a known time. */
  retryAt?: number;
  attempts: number;
}

/** Gives the inactive checks that halt a Workload's queue. */
export type FaultsOf = (workload: Workload) => Hold[];

export function faultsIn(
  checks: AdmissionCheck[],
  clusterQueues: ClusterQueue[],
  localQueues: LocalQueue[]
): FaultsOf {
  const inactive = checks.filter(({ active }) => !active);
  const queues = new Map(
    localQueues.map(local => [
      `${local.getNamespace()}/${local.getName()}`,
      clusterQueues.find(queue => queue.getName() === local.clusterQueue),
    ])
  );
  return workload =>
    inactive
      .filter(
        check =>
          workload.checks.some(({ name }) => name === check.getName()) ||
          queues
            .get(`${workload.getNamespace()}/${workload.queueName}`)
            ?.flavorsCheckedBy(check.getName())
      )
      .map(faultOf);
}

function faultOf(check: AdmissionCheck): Hold {
  const text = check.health.message;
  const unreported = check.health.state === 'unreported';
  return { check: check.getName(), reasons: text ? [{ text }] : [], unreported };
}

export function findingsOf(holds: Hold[]): Finding[] {
  return holds.flatMap(({ reasons }) => reasons.flatMap(({ finding }) => finding ?? []));
}

/** Why a Workload waits, unless it is running, or only waiting for quota. */
export function waitOf(workload: Workload, faultsOf: FaultsOf, now: number): Wait | undefined {
  const found = workload.past ? undefined : standingOf(workload, faultsOf, now);
  if (!found) {
    return undefined;
  }
  const { decision, reservedAt, requeueAt = 0, checks, createdAt } = workload;
  const delayed = found.stage === 'BackingOff' && requeueAt > now && !decision?.renewed;
  const heldSince = decision?.heldSince ?? reservedAt ?? decision?.queuedSince ?? createdAt;
  return {
    workload,
    ...found,
    since: Math.min(heldSince, decision?.queuedSince ?? Infinity),
    retryAt: delayed ? requeueAt : undefined,
    attempts: decision?.attempts ?? Math.max(0, ...checks.map(({ retryCount = 0 }) => retryCount)),
  };
}

function standingOf(
  workload: Workload,
  faultsOf: FaultsOf,
  now: number
): Pick<Wait, 'stage' | 'holds'> | undefined {
  const { decision, reservedAt, requeueAt = 0, checks, queueFault, pause } = workload;
  if (workload.stopping) {
    const pausing = decision?.checks.filter(({ policy }) => policy === pause?.policy) ?? [];
    return { stage: 'Paused', holds: pausing.map(({ name }) => holdOf(workload, name, true)) };
  }
  const delayed = requeueAt > now || checks.some(({ state }) => state === 'Retry');
  if (reservedAt !== undefined) {
    const current = decision?.reservedAt === reservedAt;
    const holds = checks
      .filter(({ state }) => state !== 'Ready')
      .map(({ name }) => holdOf(workload, name, current));
    return holds.length > 0 ? { stage: delayed ? 'BackingOff' : 'Held', holds } : undefined;
  }
  const faults = faultsOf(workload);
  if (faults.length > 0) {
    return { stage: 'QueueInactive', holds: faults };
  }
  // Without quota an entry may be Pending, or gone, whichever check sent the Workload back.
  const ours = ['Parked', 'Paused', 'BackingOff'].includes(decision?.reason ?? '');
  const asked = decision?.checks.filter(it => ours && it.next) ?? [];
  const retried = checks.filter(({ state, retryCount }) => state === 'Retry' || retryCount);
  const names = new Set([...asked, ...retried].map(({ name }) => name));
  if (delayed && names.size > 0) {
    const holds = [...names].map(name => holdOf(workload, name, ours));
    if (ours && pause) {
      return { stage: 'Paused', holds };
    }
    return { stage: decision?.reason === 'Parked' ? 'Parked' : 'BackingOff', holds };
  }
  if (queueFault) {
    return { stage: 'QueueInactive', holds: [{ reasons: [{ text: queueFault }] }] };
  }
  if (decision?.reason === 'Queued') {
    return { stage: 'Queued', holds: decidedHolds(workload) };
  }
  return workload.steeredFrom.length > 0
    ? { stage: 'Steered', holds: decidedHolds(workload) }
    : undefined;
}

/** The checks whose gates the Decision names. Without quota, their entries say nothing. */
function decidedHolds(workload: Workload): Hold[] {
  const { checks = [], holds = [] } = workload.decision ?? {};
  return checks
    .filter(({ policy }) => holds.some(finding => finding.policy === policy))
    .map(({ name }) => holdOf(workload, name, true));
}

/** Goes by the Decision if that is about this wait, and else shows the check's message as it is. */
function holdOf({ decision, checks }: Workload, check: string, current: boolean): Hold {
  const decided = current ? decision?.checks.find(({ name }) => name === check) : undefined;
  const findings = decision?.holds.filter(({ policy }) => policy === decided?.policy) ?? [];
  if (findings.length > 0) {
    const reasons = findings.map(finding => ({ gate: finding.gate, text: finding.text, finding }));
    return { check, reasons, next: decided?.next };
  }
  const text = checks.find(({ name }) => name === check)?.message;
  return { check, reasons: text ? [{ text }] : [] };
}

/** All the waits, longest first, each with its place in line. */
export function waitsOf(workloads: Workload[], faultsOf: FaultsOf, now: number): Wait[] {
  const waits = workloads.flatMap(workload => waitOf(workload, faultsOf, now) ?? []);
  const reasons = waits.sort(byTurn).map(({ holds }) => holds.flatMap(hold => hold.reasons));
  const placeOf = placesOf(reasons.map(own => own.flatMap(({ finding }) => finding ?? [])));
  reasons.forEach((own, turn) => {
    for (const reason of own) {
      reason.place = reason.finding && placeOf(reason.finding, turn);
    }
  });
  return waits.sort((a, b) => a.since - b.since);
}

/** The order in which Sluice serves them. */
function byTurn({ workload: a }: Wait, { workload: b }: Wait): number {
  const name = (it: Workload): string => `${it.getNamespace()}/${it.getName()}`;
  return b.priority - a.priority || a.createdAt - b.createdAt || (name(a) < name(b) ? -1 : 1);
}
