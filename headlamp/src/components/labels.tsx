import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box, Typography } from '@mui/material';
import { ReactElement, ReactNode } from 'react';
import { Health } from '../model/common';
import { GateState } from '../model/gate';

const stateColors = { Open: 'success', Closed: 'error', Unknown: 'warning' } as const;

export function StateLabel({ state, gate }: { state?: GateState; gate?: string }): ReactElement {
  const { t } = useTranslation();
  const words = { Open: t('Open'), Closed: t('Closed'), Unknown: t('Unknown') };
  return (
    <StatusLabel status={state ? stateColors[state] : ''}>
      {gate && `${gate}: `}
      {state ? words[state] : t('Not read')}
    </StatusLabel>
  );
}

export function HealthLabel({
  health,
  condition,
}: {
  health: Health;
  condition: 'Active' | 'Ready';
}): ReactElement {
  const { t } = useTranslation();
  const labels = {
    good: ['success', condition === 'Active' ? t('Active') : t('Ready')],
    bad: ['error', condition === 'Active' ? t('Inactive') : t('Not ready')],
    outdated: ['warning', t('Edit not applied yet')],
    unreported: ['', t('No status')],
  } as const;
  const [status, words] = labels[health.state];
  return (
    <StatusLabel status={status} title={health.message}>
      {words}
    </StatusLabel>
  );
}

export function Wrapped({ children }: { children: ReactNode }): ReactElement {
  return (
    <Box
      sx={{ display: 'flex', flexWrap: 'wrap', alignItems: 'center', columnGap: 1, rowGap: 0.5 }}
    >
      {children}
    </Box>
  );
}

/** A line of less important text, with space between its children. */
export function Aside({ children }: { children: ReactNode }): ReactElement {
  return (
    <Typography
      variant="caption"
      color="text.secondary"
      component="div"
      sx={{ display: 'flex', flexWrap: 'wrap', columnGap: 1.5 }}
    >
      {children}
    </Typography>
  );
}
