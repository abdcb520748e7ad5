import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, colors, Typography } from '@mui/material';
import { ReactElement } from 'react';
import { useOutdated } from '../api/Heartbeat';
import { Gate } from '../model/gate';
import { gaugeOf } from '../model/gauge';

// Not the theme's: its green is nearly white in the dark theme.
const barColors = { Open: colors.green[800], Closed: colors.red[800], Unknown: colors.orange[800] };

const percent = (position: number): string => `${100 * position}%`;

/** A gate's value as a bar, with a tick at each bound. Claims are the paler part. */
export function GaugeBar({ gate }: { gate: Gate }): ReactElement | null {
  const { t } = useTranslation();
  const outdated = useOutdated();
  const { spec, status } = gate;
  const gauge = gaugeOf(gate);
  if (!gauge || !status) {
    return null;
  }
  const { value, bound, closesAt, claimed } = gauge;
  const terms = [
    bound === undefined ? t('free') : bound && t('must be {{bound}}', { bound }),
    closesAt && t('as it closed at {{closesAt}}', { closesAt }),
    claimed &&
      (spec.budget
        ? t('{{claimed}} more promised', { claimed })
        : t('{{claimed}} more just granted', { claimed })),
  ]
    .filter(Boolean)
    .join(', ');
  const fill = {
    position: 'absolute',
    height: '100%',
    borderRadius: 1,
    bgcolor: outdated ? colors.grey[600] : barColors[status.state],
    transition: 'width 0.4s',
  };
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
      <Box
        role="meter"
        aria-label={status.name}
        aria-valuenow={Math.round(100 * gauge.valueAt)}
        aria-valuetext={`${value} ${terms}`}
        sx={{ position: 'relative', height: 10, my: 0.5, borderRadius: 1, bgcolor: 'divider' }}
      >
        <Box sx={{ ...fill, opacity: 0.35 }} style={{ width: percent(gauge.claimedAt) }} />
        <Box sx={fill} style={{ width: percent(gauge.valueAt) }} />
        {gauge.boundsAt.map((position, i) => (
          <Box
            key={i}
            sx={{ position: 'absolute', top: -4, bottom: -4, width: 2, bgcolor: 'text.primary' }}
            style={{ left: percent(position) }}
          />
        ))}
      </Box>
    </div>
  );
}
