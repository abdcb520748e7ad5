import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Link } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box, Stack } from '@mui/material';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { formatSpan } from '../model/format';
import { Wait } from '../model/waiting';
import { Workload } from '../model/Workload';
import { routes } from '../routes';
import { Aside } from './labels';
import { PageLink } from './links';
import { Ticking } from './time';
import { WaitWords } from './useWaitWords';

interface Props {
  wait: Wait;
  words: WaitWords;
}

export function Who({ workload, words }: { workload: Workload; words: WaitWords }): ReactElement {
  const params = { namespace: workload.getNamespace(), name: workload.getName() };
  return (
    <div>
      <Link routeName={routes.job} params={params}>
        {workload.job.name}
      </Link>
      <Aside>{words.origin(workload)}</Aside>
    </div>
  );
}

/** Only text, for a user who may not see the checks. */
export function CheckLink({ name }: { name: string }): ReactElement {
  return useListing(AdmissionCheck).items ? <PageLink to="check" name={name} /> : <>{name}</>;
}

export function Why({ wait, words }: Props): ReactElement {
  const steering = words.steering(wait.workload);
  return (
    <Stack gap={1}>
      {wait.holds.map(hold => (
        <div key={hold.check ?? ''}>
          {words.reasons(hold).map((reason, i) => (
            <div key={i}>
              {reason.gate && <b>{reason.gate}: </b>}
              {reason.text}{' '}
              <Box component="span" color="text.secondary">
                {words.place(reason)}
              </Box>
            </div>
          ))}
          <Aside>
            {hold.check && (
              <span>
                {words.check} <CheckLink name={hold.check} />
              </span>
            )}
            <span>{words.next(wait, hold)}</span>
          </Aside>
        </div>
      ))}
      {steering && <div>{steering}</div>}
    </Stack>
  );
}

export function Standing({ wait, words }: Props): ReactElement {
  const { t } = useTranslation();
  return (
    <div>
      {words.stage(wait)}
      <Aside>
        <span>{words.quota(wait)}</span>
        {wait.retryAt && (
          <Ticking time={wait.retryAt}>
            {late =>
              late < 0 ? t('retries in {{span}}', { span: formatSpan(-late) }) : t('retries now')
            }
          </Ticking>
        )}
      </Aside>
    </div>
  );
}
