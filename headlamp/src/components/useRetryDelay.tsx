import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { useListing } from '../api/useListing';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { named } from '../model/common';
import { formatDelay } from '../model/format';
import { GatePolicy } from '../model/GatePolicy';

/** Gives a check's retry delay in words. It is the policy's backoff, so only Sluice's checks have one. */
export function useRetryDelay(): (check: AdmissionCheck) => string {
  const { t } = useTranslation();
  const policies = useListing(GatePolicy).items;
  return ({ policyName }) => {
    const policy = named(policies, policyName);
    if (!policy) {
      return '-';
    }
    return policy.retries ? formatDelay(policy.backoff) : t('Never retries');
  };
}
