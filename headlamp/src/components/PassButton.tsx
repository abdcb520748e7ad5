import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Button } from '@mui/material';
import { ReactElement, useState } from 'react';
import { JobSize } from '../model/size';
import { Wait } from '../model/waiting';
import { OverrideDialog } from './OverrideDialog';

/** No override gets past these. */
const beyondPassing = ['InvalidPolicy', 'InvalidAdmission'];

/** Whether one of Sluice's gates holds the job. */
export function mayPass({ holds }: Wait): boolean {
  return holds.some(({ reasons }) =>
    reasons.some(({ finding }) => finding && !beyondPassing.includes(finding.reason))
  );
}

export function PassButton({ wait: { workload, holds } }: { wait: Wait }): ReactElement {
  const { t } = useTranslation();
  // The size is fixed as the dialog opens, so that a job cannot grow while the reason is typed.
  const [size, setSize] = useState<JobSize>();
  const { job } = workload;
  const needsQuota = workload.reservedAt === undefined || workload.stopping;
  const gates = holds.flatMap(({ reasons }) => reasons.flatMap(({ gate }) => gate ?? []));
  return (
    <>
      <Button
        size="small"
        variant="outlined"
        color="inherit"
        sx={{ mt: 0.5, py: 0, textTransform: 'none' }}
        onClick={() => setSize(workload.size)}
      >
        {t('Let this job through')}
      </Button>
      {size && (
        <OverrideDialog
          title={t('Let {{kind}} {{namespace}}/{{name}} through', { ...job })}
          action={t('Let it through')}
          done={t('{{kind}} {{namespace}}/{{name}} has a pass.', { ...job })}
          name={`pass-${job.name}`}
          spec={{ state: 'Open', job: { ...job, size }, gates: ['*'] }}
          usualLength="1d"
          onClose={() => setSize(undefined)}
        >
          <div>
            {t("This one job passes all of Sluice's gates. It is now held by {{gates}}.", {
              gates: gates.join(', '),
            })}{' '}
            {t('What it takes is still counted, so a pool or a tenant may go over its limit.')}{' '}
            {t('The pass is for {{size}}. If the job grows, the gates judge it again.', {
              size: Object.entries({ pods: size.pods, ...size.requests })
                .map(([resource, amount]) => `${resource}: ${amount}`)
                .join(', '),
            })}{' '}
            {needsQuota && t('It then needs quota, like any other job.')}
          </div>
        </OverrideDialog>
      )}
    </>
  );
}
