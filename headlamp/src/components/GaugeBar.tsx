import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, colors, Typography } from '@mui/material';
import { ReactElement } from 'react';
import { GateStatus } from '../model/gate';
import { gaugeOf } from '../model/gauge';

// Not the theme's: its green is nearly white in the dark theme.
const barColors = { Open: colors.green[800], Closed: colors.red[800], Unknown: colors.orange[800] };

const percent = (position: number): string => `${100 * position}%`;

/** A gate's value as a bar, with a tick at each bound. Claims are the paler part. */
export function GaugeBar({ status }: { status: GateStatus }): ReactElement | null {
  const { t } = useTranslation();
  const gauge = gaugeOf(status);
  if (!gauge) {
    return null;
  }
  const { value, bound, claimed } = gauge;
  const terms = [
    bound === undefined ? t('free') : bound && t('must be {{bound}}', { bound }),
    claimed && t('{{claimed}} more just granted', { claimed }),
  ]
    .filter(Boolean)
    .join(', ');
  const fill = {
    position: 'absolute',
    height: '100%',
    borderRadius: 1,
    bgcolor: barColors[status.state],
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
