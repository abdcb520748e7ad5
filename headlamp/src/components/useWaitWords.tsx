import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Hold, Reason, Wait } from '../model/waiting';
import { Workload } from '../model/Workload';

/** A row's words. Its cells and the search both take them from here, so that the two agree. */
export interface WaitWords {
  origin: (workload: Workload) => string;
  stage: (wait: Wait) => string;
  quota: (wait: Wait) => string;
  steering: (workload: Workload) => string;
  reasons: (hold: Hold) => Reason[];
  place: (reason: Reason) => string;
  check: string;
  next: (wait: Wait, hold: Hold) => string;
  why: (wait: Wait) => string;
}

/** With partial set, the page sees only some namespaces. */
export function useWaitWords(partial: boolean): WaitWords {
  const { t } = useTranslation();
  const stages = {
    Held: t('Held'),
    BackingOff: t('Backing off'),
    Parked: t('Parked'),
    Paused: t('Paused'),
    Queued: t('Queued'),
    Steered: t('Steered'),
    QueueInactive: t('Queue inactive'),
  };
  const [kept, givenBack, none] = [t('keeps its quota'), t('quota given back'), t('has no quota')];
  const stopping = t('its pods are stopping');
  const silence = [{ text: t('The check has given no reason.') }];
  const noStatus = [
    { text: t('The check has no status, which halts its queues. Is its controller running?') },
  ];
  const words: WaitWords = {
    origin: ({ job: { kind }, queueName: queue }) =>
      t('{{kind}} in queue {{queue}}', { kind, queue }),
    stage: ({ stage }) => stages[stage],
    quota: ({ workload, attempts }) => {
      if (workload.stopping) {
        return stopping;
      }
      const hadQuota = attempts > 0 || workload.pause;
      const quota = workload.reservedAt !== undefined ? kept : hadQuota ? givenBack : none;
      return attempts > 0 ? t('attempt {{attempts}}, {{quota}}', { attempts, quota }) : quota;
    },
    steering: ({ steeredFrom }) =>
      steeredFrom.length > 0
        ? t('Steered away from {{labels}}.', { labels: steeredFrom.join(', ') })
        : '',
    reasons: ({ reasons, unreported }) => {
      if (reasons.length > 0) {
        return reasons;
      }
      return unreported ? noStatus : silence;
    },
    place: ({ place }) => {
      if (!place) {
        return '';
      }
      return partial
        ? t('({{place}} of {{of}} in line, in these namespaces)', { ...place })
        : t('({{place}} of {{of}} in line)', { ...place });
    },
    check: t('Check'),
    // Of the other stages, the State column says it.
    next: ({ stage }, { next = '' }) => (['Held', 'Paused', 'Queued'].includes(stage) ? next : ''),
    why: wait =>
      wait.holds
        .flatMap(hold => [
          ...words
            .reasons(hold)
            .flatMap(it => [it.gate && `${it.gate}:`, it.text, words.place(it)]),
          hold.check && `${words.check} ${hold.check}`,
          words.next(wait, hold),
        ])
        .concat(words.steering(wait.workload))
        .join(' '),
  };
  return words;
}
