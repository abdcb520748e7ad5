import { GateOverride } from './GateOverride';
import { fitsIn } from './size';
import type { Workload } from './Workload';

export interface Passes {
  /** Those that have not ended. */
  all: GateOverride[];
  /** Set if another would add nothing. */
  complete: boolean;
}

export function passesOf(workload: Workload, overrides: GateOverride[]): Passes {
  const { uid } = workload.job;
  const all = overrides.filter(it => it.spec.job?.uid === uid && !it.over);
  const complete = all.some(
    ({ spec: { policy, gates, job } }) =>
      !policy && gates?.includes('*') && (!job?.size || fitsIn(workload.size, job.size))
  );
  return { all, complete };
}
