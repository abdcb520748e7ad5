import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box, Typography } from '@mui/material';
import { ReactElement, ReactNode } from 'react';
import { useLostAt } from '../api/followers';
import { useOutdated } from '../api/Heartbeat';
import { Health } from '../model/common';
import { GateState } from '../model/gate';
import { Column } from './Rows';

const stateColors = { Open: 'success', Closed: 'error', Unknown: 'warning' } as const;

/** A state is put in the past while the page is out of date. */
export function useStateWords(): (state?: GateState) => string {
  const { t } = useTranslation();
  const outdated = useOutdated();
  const words = { Open: t('Open'), Closed: t('Closed'), Unknown: t('Unknown') };
  return state => {
    if (!state) {
      return t('Not read');
    }
    return outdated ? t('Was {{state}}', { state: words[state] }) : words[state];
  };
}

export function StateLabel({ state, gate }: { state?: GateState; gate?: string }): ReactElement {
  const [words, outdated] = [useStateWords(), useOutdated()];
  return (
    <StatusLabel status={state && !outdated ? stateColors[state] : ''}>
      {gate && `${gate}: `}
      {words(state)}
    </StatusLabel>
  );
}

interface Reported {
  health: Health;
  /** Set for what is not Sluice's to report on. */
  foreign?: boolean;
}

type Look = [color: 'success' | 'error' | 'warning' | '', words: string];

function useHealthLook(condition: 'Active' | 'Ready'): (item: Reported) => Look {
  const { t } = useTranslation();
  const [lost, outdated] = [useLostAt() !== undefined, useOutdated()];
  const looks: Record<Health['state'], Look> = {
    good: ['success', condition === 'Active' ? t('Active') : t('Ready')],
    bad: ['error', condition === 'Active' ? t('Inactive') : t('Not ready')],
    outdated: ['warning', t('Edit not applied yet')],
    unreported: ['', t('No status')],
  };
  return ({ health: { state }, foreign }) =>
    (foreign ? lost : outdated) && (state === 'good' || state === 'bad')
      ? ['', t('Was {{state}}', { state: looks[state][1] })]
      : looks[state];
}

export function HealthLabel({
  of: item,
  condition,
}: {
  of: Reported;
  condition: 'Active' | 'Ready';
}): ReactElement {
  const [color, words] = useHealthLook(condition)(item);
  return (
    <StatusLabel status={color} title={item.health.message}>
      {words}
    </StatusLabel>
  );
}

export function useHealthColumn(condition: 'Active' | 'Ready'): Column<Reported> {
  const { t } = useTranslation();
  const lookOf = useHealthLook(condition);
  return {
    label: t('Status'),
    text: item => lookOf(item)[1],
    render: item => <HealthLabel of={item} condition={condition} />,
  };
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
