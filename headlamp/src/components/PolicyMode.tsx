import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Alert, AlertTitle, Stack } from '@mui/material';
import { ReactElement } from 'react';
import { GatePolicy } from '../model/GatePolicy';
import { Wrapped } from './labels';
import { Notice } from './Notice';
import { OverrideBanner } from './OverrideBanner';
import { useOverrideWords } from './useOverrideWords';

export function ModeLabels({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const { title } = useOverrideWords();
  return (
    <Wrapped>
      {policy.shadow ? <StatusLabel status="warning">{t('Shadow')}</StatusLabel> : t('Enforce')}
      {policy.overrides.map(override => (
        <StatusLabel
          key={override.name ?? ''}
          status={policy.isShutBy(override) ? 'error' : 'warning'}
          title={override.reason}
        >
          {title(policy, override)}
        </StatusLabel>
      ))}
    </Wrapped>
  );
}

/** Whatever keeps the gates from deciding: a fault, Shadow mode, an override or a flavor. */
export function ModeBanners({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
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
      {policy.overrides.map(override => (
        <OverrideBanner key={override.name ?? ''} policy={policy} override={override} />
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
