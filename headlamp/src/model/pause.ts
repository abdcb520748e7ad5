import { GateSpec, PauseSpec, PauseStatus, typeOf } from './gate';
import type { Workload } from './Workload';

/** A gate's pause with the defaults of api/v1alpha1/pause.go. Without a rate it has no limit. */
export function pauseOf(spec: GateSpec): PauseSpec | undefined {
  const rate = typeOf(spec) === 'threshold' ? { workloads: 1, per: '1m' } : undefined;
  return spec.pause && { after: '30s', rate, ...spec.pause };
}

export interface DueJob {
  namespace: string;
  /** The Workload's. */
  name: string;
  /** The job's name, or the Workload's if that is not among those that the page has. */
  label: string;
}

/** The jobs that a gate names as due, in its order, and how many more it only counts. */
export function dueIn(
  { due = 0, dueWorkloads = [] }: PauseStatus,
  workloads: Workload[]
): { jobs: DueJob[]; more: number } {
  const known = new Map(workloads.map(it => [`${it.getNamespace()}/${it.getName()}`, it]));
  const jobs = dueWorkloads.map(key => {
    const [namespace, name] = key.split('/');
    return { namespace, name, label: `${namespace}/${known.get(key)?.job.name ?? name}` };
  });
  return { jobs, more: due - jobs.length };
}
