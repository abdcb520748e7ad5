import { Claim, Finding } from './decision';

/** Where a job stands among those that wait for the same room. It counts from 1. */
export interface Place {
  place: number;
  of: number;
}

/** A ramp-up hands out turns. Any other gate with no needs lets all its jobs through at once. */
function roomOf({ needs, reason, policy }: Finding): Claim[] {
  return needs ?? (reason === 'RampUp' ? [{ pool: `rampUp/${policy}` }] : []);
}

/** Takes what holds each job, in the order of their turns. A claim with no part is on every part. */
export function placesOf(jobs: Finding[][]): (hold: Finding, turn: number) => Place | undefined {
  const pools = new Map<string, Map<string, number[]>>();
  jobs.forEach((holds, turn) => {
    for (const { pool, part = '' } of holds.flatMap(roomOf)) {
      const parts = pools.get(pool) ?? new Map<string, number[]>();
      const turns = parts.get(part) ?? [];
      turns.push(turn);
      pools.set(pool, parts.set(part, turns));
    }
  });
  const turnsFor = ({ pool, part }: Claim): number[][] =>
    [...(pools.get(pool) ?? [])].filter(([it]) => !part || !it || it === part).map(([, it]) => it);
  const isShared = ({ pool, part = '' }: Claim): boolean =>
    !part || pools.get(pool)?.has('') || (pools.get(pool)?.get(part)?.length ?? 0) > 1;

  // Thousands of jobs have a few lines between them.
  const lines = new Map<string, Map<number, number>>();
  return (hold, turn) => {
    const room = roomOf(hold);
    if (room.length === 0) {
      return undefined;
    }
    const shared = room.filter(isShared);
    const key = JSON.stringify(shared.map(({ pool, part }) => [pool, part]));
    const line =
      lines.get(key) ??
      new Map(
        [...new Set(shared.flatMap(turnsFor).flat())].sort((a, b) => a - b).map((it, i) => [it, i])
      );
    lines.set(key, line);
    return { place: (line.get(turn) ?? 0) + 1, of: Math.max(1, line.size) };
  };
}
