import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Stack } from '@mui/material';
import { ReactElement } from 'react';
import { formatSpan } from '../model/format';
import { Hold, Wait } from '../model/waiting';
import { Workload } from '../model/Workload';
import { Aside } from './labels';
import { CustomResourceLink, PageLink } from './links';
import { Ticking } from './time';

export function Who({ workload }: { workload: Workload }): ReactElement {
  const { t } = useTranslation();
  const { kind, name } = workload.job;
  return (
    <div>
      <CustomResourceLink
        crd="workloads.kueue.x-k8s.io"
        namespace={workload.getNamespace()}
        name={workload.getName()}
      >
        {name}
      </CustomResourceLink>
      <Aside>{t('{{kind}} in queue {{queue}}', { kind, queue: workload.queueName })}</Aside>
    </div>
  );
}

export function Why({ wait }: { wait: Wait }): ReactElement {
  const { t } = useTranslation();
  return (
    <Stack gap={1}>
      {wait.holds.map(hold => (
        <div key={hold.check}>
          <Reasons hold={hold} />
          <Aside>
            <span>
              {t('Check')} <PageLink to="check" name={hold.check} />
            </span>
            {!wait.retryAt && hold.next && <span>{hold.next}</span>}
          </Aside>
        </div>
      ))}
    </Stack>
  );
}

function Reasons({ hold: { reasons, likelyGates } }: { hold: Hold }): ReactElement {
  const { t } = useTranslation();
  if (likelyGates) {
    return (
      <div>
        {t('Kueue cleared the reason when it took the quota back.')}{' '}
        {likelyGates.length > 0 &&
          t('The policy now holds Workloads at {{gates}}.', { gates: likelyGates.join(', ') })}
      </div>
    );
  }
  return (
    <>
      {reasons.length === 0 && <div>{t('The check has given no reason yet.')}</div>}
      {reasons.map(({ gate, text }, i) => (
        <div key={i}>
          {gate && <b>{gate}: </b>}
          {text}
        </div>
      ))}
    </>
  );
}

export function NextRetry({ wait: { retryAt, attempts, workload } }: { wait: Wait }): ReactElement {
  const { t } = useTranslation();
  const quota = workload.reservedAt === undefined ? t('quota given back') : t('keeps its quota');
  return (
    <div>
      {retryAt ? (
        <Ticking time={retryAt}>
          {late => (late < 0 ? t('in {{span}}', { span: formatSpan(-late) }) : t('now'))}
        </Ticking>
      ) : (
        t('Not backing off')
      )}
      <Aside>
        {attempts > 0 ? t('attempt {{attempts}}, {{quota}}', { attempts, quota }) : quota}
      </Aside>
    </div>
  );
}
