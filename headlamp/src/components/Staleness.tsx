import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { Alert, AlertTitle } from '@mui/material';
import { ReactElement } from 'react';
import { useLostAt } from '../api/followers';
import { useStoppedAt } from '../api/Heartbeat';

/** Says, above every page and however far that is scrolled, that it may be out of date. */
export function Staleness(): ReactElement | null {
  const { t } = useTranslation();
  const [lostAt, stoppedAt] = [useLostAt(), useStoppedAt()];
  const since = lostAt ?? stoppedAt;
  if (since === undefined) {
    return null;
  }
  const time = Utils.localeDate(since);
  return (
    <Alert variant="filled" severity="error" sx={{ position: 'sticky', top: 0, zIndex: 2, mt: 1 }}>
      <AlertTitle>{lostAt ? t('This page is not live') : t('Sluice is not deciding')}</AlertTitle>
      {lostAt
        ? t('Its connection to the cluster ended at {{time}}. It keeps trying to reconnect.', {
            time,
          })
        : t(
            'Its last pass was at {{time}}. No job in a gated queue starts, running jobs go on, and what Sluice last said may be out of date.',
            { time }
          )}
    </Alert>
  );
}
