import { Box, colors } from '@mui/material';
import { ReactElement } from 'react';
import { useOutdated } from '../api/Heartbeat';
import { GateState } from '../model/gate';
import { Gauge } from '../model/gauge';

// Not the theme's: its green is nearly white in the dark theme.
const barColors = { Open: colors.green[800], Closed: colors.red[800], Unknown: colors.orange[800] };

const percent = (position: number): string => `${100 * position}%`;

interface Props extends Pick<Gauge, 'valueAt' | 'claimedAt' | 'boundsAt'> {
  label: string;
  words?: string;
  state: GateState;
}

/** A value, with a tick at each bound. Claims are the paler part. */
export function Bar({ label, words, state, valueAt, claimedAt, boundsAt }: Props): ReactElement {
  const fill = {
    position: 'absolute',
    height: '100%',
    borderRadius: 1,
    bgcolor: useOutdated() ? colors.grey[600] : barColors[state],
    transition: 'width 0.4s',
  };
  return (
    <Box
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(100 * valueAt)}
      aria-valuetext={words}
      sx={{ position: 'relative', height: 10, my: 0.5, borderRadius: 1, bgcolor: 'divider' }}
    >
      <Box sx={{ ...fill, opacity: 0.35 }} style={{ width: percent(claimedAt) }} />
      <Box sx={fill} style={{ width: percent(valueAt) }} />
      {boundsAt.map((position, i) => (
        <Box
          key={i}
          sx={{ position: 'absolute', top: -4, bottom: -4, width: 2, bgcolor: 'text.primary' }}
          style={{ left: percent(position) }}
        />
      ))}
    </Box>
  );
}
