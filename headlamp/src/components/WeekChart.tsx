import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, colors } from '@mui/material';
import { Fragment, ReactElement, useState } from 'react';
import { Schedule } from '../model/schedule';
import { minutesPerDay, onDay, Stretch, weekOf } from '../model/week';
import { Aside, Wrapped } from './labels';
import { SmallButton } from './SmallButton';
import { useNow } from './time';

const fills = { open: colors.green[800], closed: colors.red[800], outside: 'divider' };

const percent = (minutes: number): string => `${(100 * minutes) / minutesPerDay}%`;
const clock = (minutes: number): string =>
  [minutes / 60, minutes % 60].map(it => String(Math.floor(it)).padStart(2, '0')).join(':');

/** A week in the schedule's zone, with a row for each day. */
export function WeekChart({ schedule }: { schedule: Schedule }): ReactElement | null {
  const { t } = useTranslation();
  const [ahead, setAhead] = useState(0);
  const week = weekOf(schedule, useNow(), ahead);
  if (!week) {
    return null;
  }
  const days = [t('Mon'), t('Tue'), t('Wed'), t('Thu'), t('Fri'), t('Sat'), t('Sun')];
  const today = Math.floor(week.now / minutesPerDay);
  const minute = week.now - today * minutesPerDay;
  const now = t('Now: {{day}} {{time}}', { day: days[today + 7 * ahead], time: clock(minute) });
  const title = t('Week of {{date}}', { date: week.dates[0].toISOString().slice(0, 10) });
  const bars = (stretches: Stretch[], day: number, color: string, word: string): ReactElement[] =>
    onDay(stretches, day).map(([from, to], i) => (
      <Box
        key={i}
        title={`${word} ${days[day]} ${clock(from)}–${clock(to)}`}
        sx={{ position: 'absolute', height: '100%', bgcolor: color }}
        style={{ left: percent(from), width: percent(to - from) }}
      />
    ));
  return (
    <Box fontSize="0.75rem">
      <Wrapped>
        <Box flex="1 1 auto">{title}</Box>
        <SmallButton disabled={ahead === 0} onClick={() => setAhead(ahead - 1)}>
          {t('Earlier')}
        </SmallButton>
        <SmallButton onClick={() => setAhead(ahead + 1)}>{t('Later')}</SmallButton>
      </Wrapped>
      <Box
        role="img"
        aria-label={title}
        display="grid"
        gridTemplateColumns="max-content 1fr"
        alignItems="center"
        columnGap={1}
      >
        {days.map((name, day) => (
          <Fragment key={day}>
            <Box fontWeight={day === today ? 'bold' : undefined}>
              {name} {week.dates[day].getUTCDate()}
            </Box>
            <Box position="relative" height={10} bgcolor={fills.outside}>
              {bars(week.open, day, fills.open, t('Open'))}
              {bars(week.closed, day, fills.closed, t('Closed'))}
              {day === today && (
                <Box
                  title={now}
                  sx={{ position: 'absolute', top: -4, bottom: -4, width: 3 }}
                  bgcolor="text.primary"
                  style={{ left: percent(minute) }}
                />
              )}
            </Box>
          </Fragment>
        ))}
        <Box gridColumn={2} display="flex" justifyContent="space-between" color="text.secondary">
          {['00', '06', '12', '18', '24'].map(hour => (
            <span key={hour}>{hour}</span>
          ))}
        </Box>
      </Box>
      <Aside>
        <Key color={fills.open} words={t('Jobs start')} />
        {schedule.open && <Key color={fills.outside} words={t('No window')} />}
        {schedule.closed && <Key color={fills.closed} words={t('Closure')} />}
        <Key color="text.primary" width={3} words={`${now} ${schedule.timeZone ?? 'UTC'}`} />
      </Aside>
      {schedule.mustFinish?.withinOpen && (
        <Aside>{t('A job starts only if it would end before its window does.')}</Aside>
      )}
    </Box>
  );
}

function Key(props: { color: string; words: string; width?: number }): ReactElement {
  const { color, words, width = 10 } = props;
  return (
    <span>
      <Box component="span" display="inline-block" width={width} height={10} bgcolor={color} />{' '}
      {words}
    </span>
  );
}
