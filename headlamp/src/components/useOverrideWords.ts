import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { GatePolicy, Override } from '../model/GatePolicy';

export interface OverrideWords {
  title: (policy: GatePolicy, override: Override) => string;
  /** The title, with the reason. */
  heading: (policy: GatePolicy, override: Override) => string;
  /** Who made it, and when it ends. */
  terms: (override: Override) => string;
}

/** Words for an override in a policy's status. */
export function useOverrideWords(): OverrideWords {
  const { t } = useTranslation();

  function title(policy: GatePolicy, override: Override): string {
    const { state, namespace } = override;
    if (!policy.isChangedBy(override)) {
      return t('Override has no effect');
    }
    if (namespace) {
      return state === 'Closed'
        ? t('Closed to namespace {{namespace}} by override', { namespace })
        : t('Opened to namespace {{namespace}} by override', { namespace });
    }
    return state === 'Closed' ? t('Closed by override') : t('Opened by override');
  }

  function terms({ by, until }: Override): string {
    const maker = by ? t('Made by {{by}}.', { by }) : t("It is in the policy's own spec.");
    const end = until
      ? t('It ends at {{time}}.', { time: Utils.localeDate(until) })
      : t('It has no end.');
    return `${maker} ${end}`;
  }

  return {
    title,
    heading: (policy, it) => [title(policy, it), it.reason].filter(Boolean).join(': '),
    terms,
  };
}
