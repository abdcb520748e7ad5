import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, colors } from '@mui/material';
import { Fragment, ReactElement } from 'react';
import { minutesPerDay, onDay, Schedule, Stretch, weekOf } from '../model/week';
import { Aside } from './labels';
import { useNow } from './time';

const percent = (minutes: number): string => `${(100 * minutes) / minutesPerDay}%`;
const clock = (minutes: number): string =>
  [minutes / 60, minutes % 60].map(it => String(Math.floor(it)).padStart(2, '0')).join(':');

/** This week in the schedule's zone: a row for each day, green while open and red while closed. */
export function WeekChart({ schedule }: { schedule: Schedule }): ReactElement | null {
  const { t } = useTranslation();
  const week = weekOf(schedule, useNow());
  if (!week) {
    return null;
  }
  const days = [t('Mon'), t('Tue'), t('Wed'), t('Thu'), t('Fri'), t('Sat'), t('Sun')];
  const [today, minute] = [Math.floor(week.now / minutesPerDay), week.now % minutesPerDay];
  const now = t('Now: {{day}} {{time}}', { day: days[today], time: clock(minute) });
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
    <div>
      <Box
        role="img"
        aria-label={t('This week')}
        display="grid"
        gridTemplateColumns="max-content 1fr"
        alignItems="center"
        columnGap={1}
        fontSize="0.75rem"
      >
        {days.map((name, day) => (
          <Fragment key={day}>
            <Box fontWeight={day === today ? 'bold' : undefined}>{name}</Box>
            <Box position="relative" height={10} bgcolor="divider">
              {bars(week.open, day, colors.green[800], t('Open'))}
              {bars(week.closed, day, colors.red[800], t('Closed'))}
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
        {now} {schedule.timeZone ?? 'UTC'}
      </Aside>
    </div>
  );
}
