import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { formatDelay, parseDuration } from '../model/format';
import { GatePolicy } from '../model/GatePolicy';

/** What becomes of a held job, with a line for each hold that the policy's gates have. */
export function BackoffTerms({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const { backoff, gatesByHold } = policy;

  function words(hold: string): string {
    if (hold === 'Forever') {
      return t('Never retries');
    }
    const when = parseDuration(hold) === 0 ? t('At once') : t('After {{hold}}', { hold });
    const terms = { when, delay: formatDelay(backoff) };
    return backoff.releaseQuota
      ? t('{{when}}, gives the quota back and retries in {{delay}}', terms)
      : t('{{when}}, retries in {{delay}} and keeps the quota meanwhile', terms);
  }

  return (
    <div>
      {[...gatesByHold].map(([hold, gates]) => (
        <div key={hold}>
          {gatesByHold.size > 1 && <b>{gates.join(', ')}: </b>}
          {words(hold)}
        </div>
      ))}
    </div>
  );
}
