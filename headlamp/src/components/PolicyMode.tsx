import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Alert, AlertTitle, Stack } from '@mui/material';
import { ReactElement } from 'react';
import { GatePolicy, Override } from '../model/GatePolicy';
import { Wrapped } from './labels';
import { Notice } from './Notice';
import { useNow } from './time';

export function useOverrideTitle(): (override: Override) => string {
  const { t } = useTranslation();
  return ({ state, passes }) => {
    if (state === 'Closed') {
      return t('Closed by override');
    }
    return passes?.length ? t('Opened by override') : t('Override passes nothing');
  };
}

export function ModeLabels({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const titleOf = useOverrideTitle();
  return (
    <Wrapped>
      {policy.shadow ? <StatusLabel status="warning">{t('Shadow')}</StatusLabel> : t('Enforce')}
      {policy.overridesAt(useNow()).map(override => (
        <StatusLabel
          key={override.name ?? ''}
          status={override.state === 'Closed' ? 'error' : 'warning'}
          title={override.reason}
        >
          {titleOf(override)}
        </StatusLabel>
      ))}
    </Wrapped>
  );
}

/** Whatever keeps the gates from deciding: a fault, Shadow mode, an override or a flavor. */
export function ModeBanners({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const titleOf = useOverrideTitle();
  const { health, shadow } = policy;
  return (
    <Stack gap={1} mb={2} sx={{ overflowWrap: 'anywhere', '&:empty': { display: 'none' } }}>
      {health.state === 'bad' && (
        <Alert variant="filled" severity="error">
          <AlertTitle>{t('Not ready')}</AlertTitle>
          {health.message}
          {policy.fallsBack && <div>{t('This page shows the version that is in force.')}</div>}
        </Alert>
      )}
      {shadow && (
        <Alert variant="filled" severity="warning">
          <AlertTitle>{t('Shadow mode')}</AlertTitle>
          {t('Every Workload is admitted. The gates show what Enforce would do.')}
        </Alert>
      )}
      {policy.overridesAt(useNow()).map(override => (
        <Alert
          key={override.name ?? ''}
          variant="filled"
          severity={override.state === 'Closed' ? 'error' : 'warning'}
        >
          <AlertTitle>
            {titleOf(override)}
            {override.reason && `: ${override.reason}`}
          </AlertTitle>
          <div>{override.message}</div>
          {override.by
            ? t('Made by {{by}}.', { by: override.by })
            : t("It is in the policy's own spec.")}{' '}
          {override.until
            ? t('It ends at {{time}}.', { time: Utils.localeDate(override.until) })
            : t('It has no end.')}
        </Alert>
      ))}
      {policy.uncoveredFlavors.map(({ gate, flavor, message }) => (
        <Notice
          key={`${gate}/${flavor}`}
          severity="warning"
          title={t('Gate {{gate}} does not cover flavor {{flavor}}', { gate, flavor })}
        >
          {message}
        </Notice>
      ))}
      {policy.unavoidableFlavors.length > 0 && (
        <Notice severity="info">
          {t('Jobs cannot be steered away from {{flavors}}, as no node label tells that apart.', {
            flavors: policy.unavoidableFlavors.join(', '),
          })}
        </Notice>
      )}
    </Stack>
  );
}
