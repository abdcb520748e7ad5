import { Router, useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import {
  NameValueTable,
  SectionBox,
  SectionHeader,
} from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { useParams } from 'react-router-dom';
import { overridesCrd } from '../api/overrides';
import { useMay } from '../api/useMay';
import { usePasses } from '../api/usePasses';
import { useWaits } from '../api/useWaits';
import { JobPass } from '../components/JobPass';
import { JobChecks, JobEvents, JobGates } from '../components/JobSections';
import { Loaded } from '../components/Loaded';
import { Notice } from '../components/Notice';
import { Age } from '../components/time';
import { useStartRows } from '../components/useStartRows';
import { useWaitWords } from '../components/useWaitWords';
import { Standing, Why } from '../components/WaitCells';
import { Wait } from '../model/waiting';
import { findWorkload, Workload } from '../model/Workload';
import { routes } from '../routes';

/** One job's wait. It needs no rights outside the job's namespace. */
export function JobDetail(): ReactElement {
  const { t } = useTranslation();
  const { namespace, name } = useParams<{ namespace: string; name: string }>();
  const own = useWaits([namespace]);
  // A user who may see every namespace gets the job's true place in line.
  const all = useWaits(useMay('list', 'workloads.kueue.x-k8s.io') ? [] : [namespace]);
  const workload = findWorkload(own.workloads.items ?? [], name);
  if (!workload) {
    return (
      <Box p={2}>
        <Loaded listing={own.workloads}>
          {() => (
            <Notice severity="info">
              {t('There is no {{kind}} named {{name}}.', { kind: t('job or Workload'), name })}
            </Notice>
          )}
        </Loaded>
      </Box>
    );
  }
  const { waits, workloads } = all.workloads.items ? all : own;
  const wait = waits.find(it => it.workload.metadata.uid === workload.metadata.uid);
  return (
    <Box pb={4}>
      <Box sx={{ overflowWrap: 'anywhere' }}>
        <Summary workload={workload} wait={wait} partial={workloads.partial} />
      </Box>
      <JobChecks workload={workload} />
      <JobGates workload={workload} wait={wait} />
      <JobEvents workload={workload} />
    </Box>
  );
}

interface Props {
  workload: Workload;
  wait?: Wait;
  partial: boolean;
}

function Summary({ workload, wait, partial }: Props): ReactElement {
  const { t } = useTranslation();
  const words = useWaitWords(partial);
  const mayOverride = useMay('create', overridesCrd);
  const { past, reservedAt, job, pause } = workload;
  const passes = usePasses(workload).all;
  const startRows = useStartRows(workload);
  const balances = workload.decision?.balances ?? [];
  const states = {
    Finished: t('Finished'),
    Running: t('Running'),
    Deactivated: workload.rejected ? t('Rejected') : t('Deactivated'),
  };
  const unheld = reservedAt === undefined ? t('Waiting for quota') : t('Starting');
  const kueueSays = workload.condition(past === 'Deactivated' ? 'Evicted' : 'QuotaReserved');
  const why = wait ? (
    <div>
      <Why wait={wait} words={words} />
      <JobPass {...{ workload, wait, mayOverride }} />
    </div>
  ) : (
    `${kueueSays?.message ?? ''} ${words.steering(workload)}`.trim()
  );
  return (
    <SectionBox
      title={<SectionHeader title={`${job.kind} ${job.name}`} />}
      backLink={Router.createRouteURL(routes.waiting)}
    >
      <NameValueTable
        rows={[
          {
            name: t('State'),
            value: wait ? <Standing wait={wait} words={words} /> : past ? states[past] : unheld,
          },
          {
            name: t('Paused by'),
            value:
              pause &&
              t('Gate {{gate}} of policy {{policy}}, at {{time}}: {{text}}', {
                ...pause,
                time: Utils.localeDate(pause.at),
              }),
            hide: !pause,
          },
          { name: t('Why'), value: why, hide: !why },
          ...startRows,
          {
            name: t('Pass'),
            value: <JobPass workload={workload} mayOverride={false} />,
            hide: Boolean(wait) || passes.length === 0,
          },
          {
            name: t('Budget when last judged'),
            value: balances.map(({ policy, gate, text }) => (
              <div key={`${policy}/${gate}`}>
                <b>{gate}:</b> {text}
              </div>
            )),
            hide: balances.length === 0,
          },
          {
            name: t('Waited'),
            value: <Age time={wait?.since} />,
            hide: !wait,
          },
          { name: t('Namespace'), value: job.namespace },
          { name: t('Queue'), value: workload.queueName },
          { name: t('Workload'), value: workload.getName() },
        ]}
      />
    </SectionBox>
  );
}
