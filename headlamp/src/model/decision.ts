import { Condition, timeOf } from './common';

export interface Claim {
  pool: string;
  part?: string;
}

/** A gate that is not open to a Workload. */
export interface Finding {
  policy: string;
  /** A gate's name, or one of override, rampUp, policy and admission. */
  gate: string;
  state: 'Open' | 'Closed' | 'Unknown';
  reason: string;
  text: string;
  needs?: Claim[];
  /** In a grant: what let the Workload past the gate. */
  passedBy?: string;
  by?: string;
}

/** The last time that Sluice stopped a Workload: see internal/workload/pause.go. */
export interface PauseRecord {
  at: number;
  policy: string;
  gate: string;
  text: string;
}

/** What a job's tenant had left of one budget. */
export interface Balance {
  policy: string;
  gate: string;
  text: string;
}

/** What Sluice knew of when a held Workload starts, at the time of the Decision. */
export interface Start {
  /** From all gates together, on whichever flavor opens first. */
  notBefore?: number;
  /** When the jobs that had the room it waits for must all have ended. */
  roomFreeBy?: number;
  /** Sizes at which it would have passed, for people. */
  smaller: string[];
}

/** The sluice.dev/Decision condition: see internal/workload/decision.go. */
export interface Decision {
  reason: string;
  at?: number;
  checks: { name: string; policy?: string; next?: string }[];
  holds: Finding[];
  start: Start;
  passed: Finding[];
  balances: Balance[];
  reservedAt?: number;
  heldSince?: number;
  /** Since when it has been queued behind a gate, without being held itself. */
  queuedSince?: number;
  attempts: number;
  /** The end of Sluice's own delay. */
  requeueAt?: number;
  /** The priority by which Sluice serves a pool. It need not be spec.priority. */
  priority?: number;
  /** Set once Sluice has made the delay longer, so that its end is no promise. */
  renewed: boolean;
  /** Missing once a grant has followed it. */
  pause?: PauseRecord;
}

function decode(text = ''): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function listOf<T>(value: unknown, ...texts: string[]): T[] {
  return Array.isArray(value)
    ? value.filter(item => texts.every(field => typeof item?.[field] === 'string'))
    : [];
}

function pauseIn(value: unknown): PauseRecord | undefined {
  type Stored = Omit<PauseRecord, 'at'> & { at?: unknown; resumed?: boolean };
  const [stored] = listOf<Stored>([value], 'policy', 'gate', 'text');
  const at = timeOf(stored?.at);
  if (at === undefined || stored.resumed) {
    return undefined;
  }
  return { at, policy: stored.policy, gate: stored.gate, text: stored.text };
}

function startIn(value: unknown): Start {
  const { notBefore, roomFreeBy, smaller } = (value ?? {}) as Record<string, unknown>;
  return {
    notBefore: timeOf(notBefore),
    roomFreeBy: timeOf(roomFreeBy),
    smaller: Array.isArray(smaller) ? smaller.filter(size => typeof size === 'string') : [],
  };
}

/** Undefined if there is none, or it is malformed or of a later version. */
export function decisionIn(condition: Condition | undefined): Decision | undefined {
  const stored = decode(condition?.message);
  if (stored.version !== 1) {
    return undefined;
  }
  return {
    reason: condition?.reason ?? '',
    at: timeOf(condition?.lastTransitionTime),
    checks: listOf(stored.checks, 'name'),
    holds: listOf(stored.holds, 'gate', 'text'),
    start: startIn(stored.start),
    passed: listOf((stored.grant as { passed?: unknown })?.passed, 'gate', 'text'),
    balances: listOf(stored.balances, 'policy', 'gate', 'text'),
    reservedAt: timeOf(stored.reservedAt),
    heldSince: timeOf(stored.heldSince),
    queuedSince: timeOf(stored.queuedSince),
    attempts: Number(stored.attempts) || 0,
    requeueAt: timeOf(stored.requeueAt),
    priority: typeof stored.priority === 'number' ? stored.priority : undefined,
    renewed: Boolean(stored.renewals),
    pause: pauseIn(stored.pause),
  };
}
