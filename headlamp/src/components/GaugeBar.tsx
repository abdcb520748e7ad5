import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Typography } from '@mui/material';
import { ReactElement } from 'react';
import { Gate } from '../model/gate';
import { gaugeOf } from '../model/gauge';
import { Bar } from './Bar';

/** A gate's value, in words and as a bar. */
export function GaugeBar({ gate }: { gate: Gate }): ReactElement | null {
  const { t } = useTranslation();
  const { spec, status } = gate;
  const gauge = gaugeOf(gate);
  if (!gauge || !status) {
    return null;
  }
  const { value, bound, closesAt, claimed } = gauge;
  const terms = [
    bound === undefined ? t('free') : bound && t('must be {{bound}}', { bound }),
    closesAt && t('and once open it closes at {{closesAt}}', { closesAt }),
    claimed &&
      (spec.budget
        ? t('{{claimed}} more promised', { claimed })
        : t('{{claimed}} more just granted', { claimed })),
  ]
    .filter(Boolean)
    .join(', ');
  return (
    <div>
      <Typography color="text.secondary" variant="body2">
        <Typography
          component="span"
          color="text.primary"
          fontSize="1.5rem"
          fontWeight="bold"
          mr={0.5}
        >
          {value}
        </Typography>{' '}
        {terms}
      </Typography>
      <Bar {...gauge} label={status.name} words={`${value} ${terms}`} state={status.state} />
    </div>
  );
}
