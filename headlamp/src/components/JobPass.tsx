import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement } from 'react';
import { usePasses } from '../api/usePasses';
import { GateOverride } from '../model/GateOverride';
import { JobSize } from '../model/size';
import { formatLimits } from '../model/tenants';
import { findingsOf, Wait } from '../model/waiting';
import { Workload } from '../model/Workload';
import { useShowDialog } from './Dialogs';
import { Notice } from './Notice';
import { OverrideDialog } from './OverrideDialog';
import { SmallButton } from './SmallButton';

/** No override gets past these. */
const beyondPassing = ['InvalidPolicy', 'InvalidAdmission'];

interface Props {
  workload: Workload;
  wait?: Wait;
  mayOverride: boolean;
}

/** The passes that a job has, and the button that gives it one. */
export function JobPass({ workload, wait, mayOverride }: Props): ReactElement {
  const { t } = useTranslation();
  const show = useShowDialog();
  const { all, complete } = usePasses(workload);
  const gates = findingsOf(wait?.holds ?? [])
    .filter(({ reason }) => !beyondPassing.includes(reason))
    .map(({ gate }) => gate);
  // The size is fixed as the dialog opens, so that a job cannot grow while the reason is typed.
  const ask = (): void =>
    show(<PassDialog workload={workload} gates={gates} size={workload.size} />);
  return (
    <>
      {all.map(pass => (
        <PassNote key={pass.metadata.uid} pass={pass} />
      ))}
      {mayOverride && gates.length > 0 && !complete && (
        <SmallButton onClick={ask}>{t('Let this job through')}</SmallButton>
      )}
    </>
  );
}

function PassNote({ pass: { spec, standing } }: { pass: GateOverride }): ReactElement {
  const { t } = useTranslation();
  const { by, reason, until } = spec;
  return (
    <div>
      <b>{t('It has a pass from {{by}}:', { by })}</b> {reason}.{' '}
      {until && t('It ends at {{time}}.', { time: Utils.localeDate(until) })}{' '}
      {standing === 'NoEffect' && t('It has no effect.')}
    </div>
  );
}

function PassDialog(props: { workload: Workload; gates: string[]; size: JobSize }): ReactElement {
  const { workload, gates, size } = props;
  const { t } = useTranslation();
  const show = useShowDialog();
  const { complete } = usePasses(workload);
  const { job } = workload;
  const needsQuota = workload.reservedAt === undefined || workload.stopping;
  return (
    <OverrideDialog
      title={t('Let {{kind}} {{namespace}}/{{name}} through', { ...job })}
      action={t('Let it through')}
      done={t('{{kind}} {{namespace}}/{{name}} has a pass.', { ...job })}
      name={`pass-${job.name}`}
      spec={complete ? undefined : { state: 'Open', job: { ...job, size }, gates: ['*'] }}
      usualLength="1d"
      onClose={() => show(undefined)}
    >
      <div>
        {t("This one job passes all of Sluice's gates. It is now held by {{gates}}.", {
          gates: gates.join(', '),
        })}{' '}
        {t('What it takes is still counted, so a pool or a tenant may go over its limit.')}{' '}
        {t('The pass is for {{size}}. If the job grows, the gates judge it again.', {
          size: formatLimits({ pods: size.pods, ...size.requests }),
        })}{' '}
        {needsQuota && t('It then needs quota, like any other job.')}
      </div>
      {complete && <Notice severity="info">{t('It has a pass already.')}</Notice>}
    </OverrideDialog>
  );
}
