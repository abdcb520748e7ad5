import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, Paper, Typography } from '@mui/material';
import { Fragment, ReactElement } from 'react';
import { timeOf } from '../model/common';
import { formatSpan } from '../model/format';
import { Gate, questionOf, typeOf } from '../model/gate';
import { GatePause } from './GatePause';
import { GaugeBar } from './GaugeBar';
import { Aside, StateLabel } from './labels';
import { PageLink } from './links';
import { Ticking } from './time';
import { WeekChart } from './WeekChart';

interface Props {
  gate: Gate;
  onlyReportsPauses: boolean;
}

export function GateCard({ gate, onlyReportsPauses }: Props): ReactElement {
  const { t } = useTranslation();
  const { spec, status } = gate;
  const readAt = timeOf(status?.readAt);
  return (
    <Paper
      variant="outlined"
      component="section"
      aria-label={spec.name}
      sx={{ p: 2, display: 'flex', flexDirection: 'column', gap: 1, overflowWrap: 'anywhere' }}
    >
      <Box display="flex" justifyContent="space-between" alignItems="flex-start" gap={1}>
        <div>
          <Typography component="h3" fontWeight="bold">
            {spec.name}
          </Typography>
          <Aside>
            <span>{typeOf(spec)}</span>
            {spec.provider && <PageLink to="provider" name={spec.provider} />}
            {readAt && (
              <Ticking time={readAt}>
                {age => t('read {{age}} ago', { age: formatSpan(age) })}
              </Ticking>
            )}
            {!!status?.waiting && <b>{t('{{waiting}} waiting', { waiting: status.waiting })}</b>}
          </Aside>
        </div>
        <Box flex="none">
          <StateLabel state={status?.state} />
        </Box>
      </Box>
      <GaugeBar gate={gate} />
      {spec.schedule && <WeekChart schedule={spec.schedule} />}
      <Typography variant="body2">{status?.message}</Typography>
      <GatePause gate={gate} onlyReports={onlyReportsPauses} />
      <Box
        component="dl"
        sx={{
          m: 0,
          mt: 'auto',
          p: 1,
          display: 'grid',
          gridTemplateColumns: 'max-content 1fr',
          columnGap: 1.5,
          maxHeight: '12rem',
          overflowY: 'auto',
          borderRadius: 1,
          bgcolor: 'action.hover',
          fontFamily: 'monospace',
          fontSize: '0.75rem',
          '&:empty': { display: 'none' },
        }}
      >
        {questionOf(spec).map(([field, value]) => (
          <Fragment key={field}>
            <Box component="dt" color="text.secondary">
              {field}
            </Box>
            <Box component="dd" m={0} whiteSpace="pre-wrap">
              {value}
            </Box>
          </Fragment>
        ))}
      </Box>
    </Paper>
  );
}
