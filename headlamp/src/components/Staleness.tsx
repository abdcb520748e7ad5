import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { Alert, AlertTitle } from '@mui/material';
import { ReactElement } from 'react';
import { useLostAt } from '../api/followers';
import { useSilence } from '../api/Heartbeat';

function useWarning(): [title: string, words: string] | undefined {
  const { t } = useTranslation();
  const [lostAt, silence] = [useLostAt(), useSilence()];
  if (silence?.cause === 'cached') {
    return [
      t('This page is not live'),
      t(
        'Headlamp answers from its cache, which may be ten minutes old. Upgrade it, or start it without --cache-enabled.'
      ),
    ];
  }
  if (lostAt !== undefined) {
    const time = Utils.localeDate(lostAt);
    return [
      t('This page is not live'),
      t('Its connection to the cluster ended at {{time}}. It keeps trying to reconnect.', { time }),
    ];
  }
  if (!silence) {
    return undefined;
  }
  const sign =
    silence.cause === 'stopped'
      ? t('Its last pass was at {{time}}.', { time: Utils.localeDate(silence.lastPass) })
      : t('There is no Lease sluice-passes in {{namespace}}, so it may never have run.', silence);
  const effect = t(
    'No job in a gated queue starts, running jobs go on, and what Sluice last said may be out of date.'
  );
  return [t('Sluice is not deciding'), `${sign} ${effect}`];
}

/** Says, above every page and however far that is scrolled, that it may be out of date. */
export function Staleness(): ReactElement | null {
  const warning = useWarning();
  if (!warning) {
    return null;
  }
  const [title, words] = warning;
  return (
    <Alert variant="filled" severity="error" sx={{ position: 'sticky', top: 0, zIndex: 2, mt: 1 }}>
      <AlertTitle>{title}</AlertTitle>
      {words}
    </Alert>
  );
}
