import { formatNumber, parseQuantity } from './format';
import { Gate, GateSpec } from './gate';

/** A reading laid out on a bar. Positions run from 0 to 1. */
export interface Gauge {
  /** The number to show: the reading or, for headroom, what is left of it. */
  value: string;
  /** Missing for headroom, whose bound is each Workload's own demand. */
  bound?: string;
  /** The threshold's own bounds, while hysteresis makes them narrower. */
  closesAt?: string;
  claimed?: string;
  valueAt: number;
  /** Where the claims end; they are drawn from valueAt on. */
  claimedAt: number;
  boundsAt: number[];
}

/** The scale runs this much past the largest number, so that a bound is never at the very end. */
const overshoot = 1.1;

/** Whether the limit in force was written in a unit such as Gi. */
function isBinary({ tenantQuota, budget }: GateSpec, limit: number | undefined): boolean {
  const { limits, overrides = [] } = tenantQuota ?? budget ?? {};
  return [limits, ...overrides.map(it => it.limits)]
    .flatMap(it => Object.values(it ?? {}).map(String))
    .some(amount => amount.endsWith('i') && parseQuantity(amount) === limit);
}

export function gaugeOf({ spec, status }: Gate): Gauge | undefined {
  const { value, lower, upper, bound = '', claimed = 0 } = status ?? {};
  if (value === undefined) {
    return undefined;
  }
  const binary = isBinary(spec, upper);
  // Hours that are being spent change in their last digits all the time.
  const show = (number: number): string =>
    formatNumber(spec.budget ? +number.toFixed(2) : number, binary);
  const claims = claimed > 0 ? show(claimed) : undefined;
  if (spec.promql?.headroom) {
    const left = Math.max(0, value - claimed);
    return {
      value: formatNumber(Math.min(value, left)),
      claimed: claims,
      valueAt: left && left / value,
      claimedAt: value > 0 ? 1 : 0,
      boundsAt: [],
    };
  }
  const { above, atLeast, below, atMost } = spec.promql?.threshold ?? {};
  const inForce = [lower, upper].filter(it => it !== undefined);
  const wider = [above ?? atLeast, below ?? atMost]
    .filter(it => it !== undefined)
    .filter(it => inForce.length > 0 && !inForce.includes(it));
  const bounds = [...inForce, ...wider];
  const numbers = [0, value, value + claimed, ...bounds];
  const low = Math.min(...numbers) * overshoot;
  const span = Math.max(...numbers) * overshoot - low || 1;
  const at = (number: number): number => (number - low) / span;
  return {
    value: show(value),
    bound,
    closesAt: wider.map(it => formatNumber(it)).join(', ') || undefined,
    claimed: claims,
    valueAt: at(value),
    claimedAt: at(value + claimed),
    boundsAt: bounds.map(at),
  };
}
