import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { useListing } from '../api/useListing';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { ClusterQueue } from '../model/ClusterQueue';
import { GatePolicy } from '../model/GatePolicy';
import { Column } from './Rows';

/** A policy's waiting jobs. Sluice never sees those behind an inactive check, so Kueue's count stands in. */
export function useWaitingColumn(): Column<GatePolicy> {
  const { t } = useTranslation();
  const inactive = useListing(AdmissionCheck).items?.filter(check => !check.active) ?? [];
  const queues = useListing(ClusterQueue).items ?? [];

  function halted(policy: GatePolicy): number {
    const checks = inactive.filter(check => check.policyName === policy.getName());
    return queues
      .filter(queue => checks.some(check => queue.flavorsCheckedBy(check.getName())))
      .reduce((sum, queue) => sum + queue.pending, 0);
  }

  return {
    label: t('Waiting'),
    text: policy => {
      const waiting = halted(policy);
      return waiting > 0 ? t('{{waiting}} in inactive queues', { waiting }) : `${policy.waiting}`;
    },
  };
}
