import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Link } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Stack } from '@mui/material';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { formatNumber } from '../model/format';
import { Gate, PauseStatus } from '../model/gate';
import { dueIn, pauseOf } from '../model/pause';
import { Workload } from '../model/Workload';
import { routes } from '../routes';
import { Aside, Wrapped } from './labels';
import { useChosenNamespaces } from './NamespaceField';
import { Notice } from './Notice';

interface Props {
  gate: Gate;
  onlyReports: boolean;
}

/** The part of a gate's card that is about running jobs. */
export function GatePause({ gate, onlyReports }: Props): ReactElement | null {
  const { t } = useTranslation();
  const pause = pauseOf(gate.spec);
  if (!pause) {
    return null;
  }
  const status = gate.status?.pause ?? {};
  const { paused = 0, due, message, shortfall } = status;
  // A schedule is over for the reason that it is Closed, which the card has just given.
  const isRepeated = message === gate.status?.message;
  return (
    <Stack gap={1} pt={1} borderTop={1} borderColor="divider" typography="body2">
      <div>
        {onlyReports ? t('Would pause running jobs where') : t('Pauses running jobs where')}{' '}
        <code>{pause.jobs}</code>
        <Aside>
          <span>{t('once over for {{after}}', { after: pause.after })}</span>
          <span>
            {pause.rate
              ? t('at most {{workloads}} in any {{per}}', pause.rate)
              : t('no rate limit')}
          </span>
          {gate.status?.pause && <b>{t('{{paused}} paused', { paused })}</b>}
        </Aside>
      </div>
      {message && !isRepeated && <div>{message}</div>}
      {!!due && <DueJobs status={status} onlyReports={onlyReports} />}
      {!!shortfall && (
        <Notice severity="warning" title={t('Too little may be paused')}>
          {t('With every job paused that may be, the gate is still over by {{shortfall}}.', {
            shortfall: formatNumber(shortfall),
          })}
        </Notice>
      )}
    </Stack>
  );
}

function DueJobs({
  status,
  onlyReports,
}: {
  status: PauseStatus;
  onlyReports: boolean;
}): ReactElement {
  const { t } = useTranslation();
  // The page's list of waiting jobs follows the same Workloads, so this loads no more.
  const workloads = useListing(Workload, useChosenNamespaces()).items;
  const { jobs, more } = dueIn(status, workloads ?? []);
  const { due } = status;
  return (
    <Wrapped>
      <b>
        {onlyReports
          ? t('Would pause {{due}} now, in this order:', { due })
          : t('About to pause {{due}}, in this order:', { due })}
      </b>
      {jobs.map(({ namespace, name, label }) => (
        <Link key={`${namespace}/${name}`} routeName={routes.job} params={{ namespace, name }}>
          {label}
        </Link>
      ))}
      {more > 0 && <span>{t('and {{more}} more', { more })}</span>}
    </Wrapped>
  );
}
