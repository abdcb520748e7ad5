import { GateOverride } from '../model/GateOverride';
import { Passes, passesOf } from '../model/passes';
import { Workload } from '../model/Workload';
import { useListing } from './useListing';

/** A job's passes. A user who may not list GateOverrides sees none. */
export function usePasses(workload: Workload): Passes {
  return passesOf(workload, useListing(GateOverride).items ?? []);
}
