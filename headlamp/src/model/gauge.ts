import { formatNumber, parseQuantity } from './format';
import { GateStatus } from './gate';

/** A reading laid out on a bar. Positions run from 0 to 1. */
export interface Gauge {
  /** The number to show: the reading or, for headroom, what is left of it. */
  value: string;
  /** Missing for headroom, whose bound is each Workload's own demand. */
  bound?: string;
  claimed?: string;
  valueAt: number;
  /** Where the claims end; they are drawn from valueAt on. */
  claimedAt: number;
  boundsAt: number[];
}

/** The scale runs this much past the largest number, so that a bound is never at the very end. */
const overshoot = 1.1;

export function gaugeOf({ value, bound = '', claimed = 0 }: GateStatus): Gauge | undefined {
  if (value === undefined) {
    return undefined;
  }
  const binary = /\d[KMGTPE]i\b/.test(bound);
  const claims = claimed > 0 ? formatNumber(claimed, binary) : undefined;
  const bounds = [...bound.matchAll(/(?:below|above|at most|at least) (-?\d\S*)/g)]
    .map(([, amount]) => parseQuantity(amount))
    .filter(Number.isFinite);
  if (bounds.length === 0 && bound.includes('claims plus demand')) {
    const left = Math.max(0, value - claimed);
    return {
      value: formatNumber(left),
      claimed: claims,
      valueAt: left && left / value,
      claimedAt: value > 0 ? 1 : 0,
      boundsAt: [],
    };
  }
  const numbers = [0, value, value + claimed, ...bounds];
  const low = Math.min(...numbers) * overshoot;
  const span = Math.max(...numbers) * overshoot - low || 1;
  const at = (number: number): number => (number - low) / span;
  return {
    value: formatNumber(value, binary),
    bound,
    claimed: claims,
    valueAt: at(value),
    claimedAt: at(value + claimed),
    boundsAt: bounds.map(at),
  };
}
