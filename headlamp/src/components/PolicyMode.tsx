import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Alert, AlertTitle, Stack } from '@mui/material';
import { ReactElement } from 'react';
import { GatePolicy } from '../model/GatePolicy';
import { Wrapped } from './labels';
import { useNow } from './time';

export function ModeLabels({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const override = policy.overrideAt(useNow());
  return (
    <Wrapped>
      {policy.shadow ? <StatusLabel status="warning">{t('Shadow')}</StatusLabel> : t('Enforce')}
      {override && (
        <StatusLabel
          status={override.state === 'Closed' ? 'error' : 'warning'}
          title={override.reason}
        >
          {override.state === 'Closed' ? t('Closed by override') : t('Opened by override')}
        </StatusLabel>
      )}
    </Wrapped>
  );
}

/** Whatever keeps the gates from deciding: a fault, Shadow mode or an override. */
export function ModeBanners({ policy }: { policy: GatePolicy }): ReactElement {
  const { t } = useTranslation();
  const override = policy.overrideAt(useNow());
  const { health, shadow } = policy;
  return (
    <Stack gap={1} mb={2} sx={{ '&:empty': { display: 'none' } }}>
      {health.state === 'bad' && (
        <Alert variant="filled" severity="error">
          <AlertTitle>{t('Not ready')}</AlertTitle>
          {health.message}
        </Alert>
      )}
      {shadow && (
        <Alert variant="filled" severity="warning">
          <AlertTitle>{t('Shadow mode')}</AlertTitle>
          {t('Every Workload is admitted. The gates show what Enforce would do.')}
        </Alert>
      )}
      {override && (
        <Alert variant="filled" severity={override.state === 'Closed' ? 'error' : 'warning'}>
          <AlertTitle>
            {override.state === 'Closed' ? t('Closed by override') : t('Opened by override')}
            {override.reason && `: ${override.reason}`}
          </AlertTitle>
          {shadow && t('It has no effect in Shadow mode.')}
          {!shadow &&
            override.state === 'Closed' &&
            t('Every Workload is held, whatever the gates say.')}
          {!shadow &&
            override.state === 'Open' &&
            (override.gates
              ? t('Workloads pass {{gates}}, whatever the reading.', {
                  gates: override.gates.join(', '),
                })
              : t('Workloads pass the threshold and http gates, whatever the reading.'))}{' '}
          {override.until
            ? t('It ends at {{time}}.', { time: Utils.localeDate(override.until) })
            : t('It lasts until it is removed.')}
        </Alert>
      )}
    </Stack>
  );
}
