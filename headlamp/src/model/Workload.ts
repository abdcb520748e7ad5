import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { conditionOf, kueueVersions, Resource, timeOf } from './common';

export interface CheckEntry {
  name: string;
  state: 'Pending' | 'Ready' | 'Retry' | 'Rejected';
  message?: string;
  retryCount?: number;
}

interface Status {
  admissionChecks?: CheckEntry[];
  requeueState?: { requeueAt?: string };
}

/** What Sluice notes on a Workload at a Retry: see internal/workload/record.go. */
export interface BackoffRecord {
  heldSince: number;
  attempts: number;
  checks: string[];
}

const maxRecordLength = 32 << 10;

export class Workload extends KubeObject<
  Resource<{ queueName?: string; active?: boolean }, Status>
> {
  static kind = 'Workload';
  static apiName = 'workloads';
  static apiVersion = kueueVersions;
  static isNamespaced = true;

  /** The job that the Workload stands for, which is the name its owner knows. */
  get job(): { kind: string; name: string } {
    const owner = this.metadata.ownerReferences?.find(({ controller }) => controller);
    return owner ?? { kind: Workload.kind, name: this.getName() };
  }

  get queueName(): string {
    return this.jsonData.spec?.queueName ?? '';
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

  /** Whether it has yet to start, and still can. */
  get pending(): boolean {
    return (
      !['Admitted', 'Finished', 'DeactivationTarget'].some(type => this.is(type)) &&
      this.jsonData.spec?.active !== false &&
      !this.metadata.deletionTimestamp &&
      !this.checks.some(({ state }) => state === 'Rejected')
    );
  }

  /** The Workload's owner may have edited the annotation, so a malformed one is ignored. */
  get record(): BackoffRecord | undefined {
    const { version, heldSince, attempts, checks } = decode(
      this.metadata.annotations?.['sluice.dev/backoff']
    );
    const noted = timeOf(heldSince);
    if (version !== 1 || typeof attempts !== 'number' || attempts < 1 || noted === undefined) {
      return undefined;
    }
    const since = Math.max(noted, this.createdAt);
    // An admission voids the record, but does not remove it.
    if (this.is('Admitted') || (this.changedAt('Admitted') ?? 0) > since) {
      return undefined;
    }
    const names = Array.isArray(checks)
      ? checks.filter(name => typeof name === 'string' && name)
      : [];
    return { heldSince: since, attempts, checks: names };
  }

  private is(type: string): boolean {
    return conditionOf(this.jsonData, type)?.status === 'True';
  }

  private changedAt(type: string): number | undefined {
    return timeOf(conditionOf(this.jsonData, type)?.lastTransitionTime);
  }
}

function decode(annotation = ''): Record<string, unknown> {
  try {
    return annotation.length > maxRecordLength ? {} : JSON.parse(annotation) ?? {};
  } catch {
    return {};
  }
}
