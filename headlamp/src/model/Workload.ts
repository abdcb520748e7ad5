import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { Condition, conditionOf, kueueVersion, named, Resource, timeOf } from './common';
import { Decision, decisionIn, PauseRecord } from './decision';
import { JobReference } from './GateOverride';
import { JobSize, PodSpec, sizeOf } from './size';

export interface CheckEntry {
  name: string;
  state: 'Pending' | 'Ready' | 'Retry' | 'Rejected';
  message?: string;
  retryCount?: number;
  lastTransitionTime?: string;
  requeueAfterSeconds?: number;
}

interface Affinity {
  nodeAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution?: {
      nodeSelectorTerms?: { matchExpressions?: { key: string; values?: string[] }[] }[];
    };
  };
}

interface Spec {
  queueName?: string;
  active?: boolean;
  priority?: number;
  podSets?: { count?: number; template?: { spec?: PodSpec & { affinity?: Affinity } } }[];
  maximumExecutionTimeSeconds?: number;
}

interface Status {
  admissionChecks?: CheckEntry[];
  requeueState?: { requeueAt?: string };
  accumulatedPastExecutionTimeSeconds?: number;
}

export class Workload extends KubeObject<Resource<Spec, Status>> {
  static kind = 'Workload';
  static apiName = 'workloads';
  static apiVersion = kueueVersion;
  static isNamespaced = true;

  private decoded?: { decision?: Decision };

  /** The job that the Workload stands for, which is the name its owner knows. */
  get job(): JobReference {
    const { kind, name, uid } = this.metadata.ownerReferences?.find(it => it.controller) ?? {
      ...this.metadata,
      kind: Workload.kind,
    };
    return { namespace: this.getNamespace() ?? '', kind, name, uid };
  }

  get size(): JobSize {
    const { podSets = [], maximumExecutionTimeSeconds: most } = this.jsonData.spec ?? {};
    return sizeOf(podSets, most && Math.max(1, most - (this.secondsRun ?? 0)));
  }

  get queueName(): string {
    return this.jsonData.spec?.queueName ?? '';
  }

  get priority(): number {
    return this.decision?.priority ?? this.jsonData.spec?.priority ?? 0;
  }

  get checks(): CheckEntry[] {
    return this.jsonData.status?.admissionChecks ?? [];
  }

  get createdAt(): number {
    return timeOf(this.metadata.creationTimestamp) ?? 0;
  }

  get reservedAt(): number | undefined {
    return this.is('QuotaReserved') ? this.changedAt('QuotaReserved') : undefined;
  }

  get requeueAt(): number | undefined {
    return timeOf(this.jsonData.status?.requeueState?.requeueAt);
  }

  /** Where it stands, if it does not wait to start. */
  get past(): 'Finished' | 'Running' | 'Deactivated' | undefined {
    if (this.is('Finished')) {
      return 'Finished';
    }
    if (this.is('Admitted') && !this.pause) {
      return 'Running';
    }
    const inactive = !this.active || this.checks.some(({ state }) => state === 'Rejected');
    return inactive ? 'Deactivated' : undefined;
  }

  /** Kueue deactivates a rejected Workload, and then resets its checks. */
  get rejected(): boolean {
    const said =
      this.decision?.reason === 'Rejected' || this.checks.some(({ state }) => state === 'Rejected');
    return said && this.past === 'Deactivated';
  }

  /** The pause that it has not yet started again from. */
  get pause(): PauseRecord | undefined {
    return this.pauseBy(this.decision);
  }

  /** Whether it is paused, and its pods have yet to stop. */
  get stopping(): boolean {
    return this.is('Admitted') && this.pause !== undefined;
  }

  /** Kueue's words, if it gives the Workload no quota for a fault in its queues. */
  get queueFault(): string | undefined {
    const { reason, message } = this.condition('QuotaReserved') ?? {};
    return reason === 'Inadmissible' && message?.includes('Queue ') ? message : undefined;
  }

  /** The node labels that Sluice keeps it from. They follow its marker in the affinity. */
  get steeredFrom(): string[] {
    const labels = (this.jsonData.spec?.podSets ?? []).flatMap(({ template }) => {
      const required =
        template?.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
      const all = required?.nodeSelectorTerms?.[0]?.matchExpressions ?? [];
      const marker = all.findIndex(({ key }) => key === 'sluice.dev/steered');
      return marker < 0 ? [] : all.slice(marker + 1).map(({ key, values }) => `${key}=${values}`);
    });
    return [...new Set(labels)];
  }

  get decision(): Decision | undefined {
    this.decoded ??= { decision: this.decode() };
    return this.decoded.decision;
  }

  /** The Decision, if its gates hold the Workload now: see Wait in internal/workload/wait.go. */
  get holdingDecision(): Decision | undefined {
    const { decision } = this;
    if (!decision?.holds.length || !this.active) {
      return undefined;
    }
    const holds =
      this.isDelayedBy(decision) || this.isQueuedBy(decision) || this.isHeldBy(decision);
    return holds ? decision : undefined;
  }

  condition(type: string): Condition | undefined {
    return conditionOf(this.jsonData, type);
  }

  private get active(): boolean {
    return (
      this.jsonData.spec?.active !== false &&
      !this.is('DeactivationTarget') &&
      !this.metadata.deletionTimestamp
    );
  }

  /** As Stage in internal/workload/facts.go, for an active Workload. */
  private get stage(): 'Finished' | 'Running' | 'Queued' | 'Leaving' | 'Reserved' {
    if (this.is('Finished')) {
      return 'Finished';
    }
    if (this.is('Admitted')) {
      return 'Running';
    }
    if (!this.is('QuotaReserved')) {
      return 'Queued';
    }
    return this.is('Evicted') ? 'Leaving' : 'Reserved';
  }

  private isDelayedBy(decision: Decision): boolean {
    const { requeueAt, stage } = this;
    if (requeueAt !== undefined && requeueAt === decision.requeueAt && this.past !== 'Running') {
      return true;
    }
    const endOf = ({ lastTransitionTime, requeueAfterSeconds = 0 }: CheckEntry): number =>
      (timeOf(lastTransitionTime) ?? 0) + requeueAfterSeconds * 1000;
    return (
      (stage === 'Queued' || stage === 'Leaving') &&
      this.checks
        .filter(({ name }) => decision.checks.some(ours => ours.name === name))
        .some(entry => entry.state === 'Retry' && endOf(entry) >= (requeueAt ?? 0))
    );
  }

  private isQueuedBy({ reason, at = 0 }: Decision): boolean {
    const stoppedAt = this.secondsRun === undefined ? 0 : this.changedAt('Admitted') ?? 0;
    return this.stage === 'Queued' && reason === 'Queued' && at >= stoppedAt;
  }

  private isHeldBy({ reason, reservedAt }: Decision): boolean {
    const judged = reason !== 'Queued' && reason !== 'AwaitingQuota';
    return this.stage === 'Reserved' && reservedAt === this.reservedAt && judged;
  }

  private get secondsRun(): number | undefined {
    return this.jsonData.status?.accumulatedPastExecutionTimeSeconds;
  }

  private decode(): Decision | undefined {
    const decision = decisionIn(this.condition('sluice.dev/Decision'));
    if (decision?.heldSince === undefined || this.pauseBy(decision)) {
      return decision;
    }
    const heldSince = Math.max(decision.heldSince, this.createdAt);
    // A start ends the wait, but Sluice writes only a pause to a running Workload.
    return this.secondsRun !== undefined && (this.changedAt('Admitted') ?? 0) > heldSince
      ? undefined
      : { ...decision, heldSince };
  }

  private pauseBy(decision: Decision | undefined): PauseRecord | undefined {
    if (!decision?.pause || this.is('Finished')) {
      return undefined;
    }
    // With Sluice's check out of its queue, it starts again with no grant to close the record.
    const isPausedRun = this.is('Evicted') && decision.reservedAt === this.reservedAt;
    return this.is('Admitted') && !isPausedRun ? undefined : decision.pause;
  }

  private is(type: string): boolean {
    return this.condition(type)?.status === 'True';
  }

  private changedAt(type: string): number | undefined {
    return timeOf(this.condition(type)?.lastTransitionTime);
  }
}

/** The Workload of that name or else, as a pass knows only the job, the latest of the job of that name. */
export function findWorkload(all: Workload[], name: string): Workload | undefined {
  const ofJob = all.filter(({ job }) => job.name === name);
  return named(all, name) ?? ofJob.sort((a, b) => b.createdAt - a.createdAt)[0];
}
