import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Event } from '../model/core';
import { Finding } from '../model/decision';
import { formatSpan } from '../model/format';
import { GatePolicy } from '../model/GatePolicy';
import { Wait } from '../model/waiting';
import { Workload } from '../model/Workload';
import { Aside, StateLabel } from './labels';
import { PageLink } from './links';
import { Loaded } from './Loaded';
import { Rows } from './Rows';
import { Ticking } from './time';
import { CheckLink } from './WaitCells';

export function JobChecks({ workload }: { workload: Workload }): ReactElement {
  const { t } = useTranslation();
  return (
    <SectionBox title={t('Admission Checks')}>
      <Rows
        items={workload.checks}
        keyOf={({ name }) => name}
        emptyMessage={t('Kueue has given it no check.')}
        columns={[
          { label: t('Check'), render: ({ name }) => <CheckLink name={name} /> },
          { label: t('State'), render: ({ state }) => state },
          { label: t('Message'), render: ({ message }) => message, wide: true },
        ]}
      />
    </SectionBox>
  );
}

/** The gates that hold the job, or that it was let past. */
export function JobGates({ workload, wait }: { workload: Workload; wait?: Wait }): ReactElement {
  const { t } = useTranslation();
  const maySeePolicies = Boolean(useListing(GatePolicy).items);
  const findings = wait
    ? wait.holds.flatMap(({ reasons }) => reasons.flatMap(({ finding }) => finding ?? []))
    : workload.decision?.passed ?? [];
  const details = ({ text, opensAt, passedBy, by }: Finding): ReactElement => (
    <>
      {text}
      <Aside>
        {opensAt && <span>{t('Not before {{time}}', { time: Utils.localeDate(opensAt) })}</span>}
        {passedBy && <span>{t('Passed by {{way}}', { way: passedBy })}</span>}
        {by && <span>{t('Made by {{by}}.', { by })}</span>}
      </Aside>
    </>
  );
  return (
    <SectionBox title={t('Gates')}>
      <Rows
        items={findings}
        keyOf={({ policy, gate }) => `${policy}/${gate}`}
        emptyMessage={t('No gate holds it.')}
        columns={[
          { label: t('Gate'), render: ({ gate }) => gate },
          {
            label: t('Policy'),
            render: ({ policy }) =>
              maySeePolicies ? <PageLink to="policy" name={policy} /> : policy,
          },
          { label: t('State'), render: ({ state }) => <StateLabel state={state} /> },
          { label: t('Why'), render: details, wide: true },
        ]}
      />
    </SectionBox>
  );
}

export function JobEvents({ workload: { metadata } }: { workload: Workload }): ReactElement {
  const { t } = useTranslation();
  const events = useListing(
    Event,
    [metadata.namespace ?? ''],
    `involvedObject.uid=${metadata.uid}`
  );
  return (
    <SectionBox title={t('Events')}>
      <Loaded listing={events}>
        {items => (
          <Rows
            items={[...items].sort((a, b) => b.at - a.at)}
            keyOf={event => event.metadata.uid}
            emptyMessage={t('It has no events. Kubernetes keeps them for about an hour.')}
            columns={[
              { label: t('Event'), render: ({ jsonData }) => jsonData.reason },
              { label: t('Age'), render: ({ at }) => <Ticking time={at}>{formatSpan}</Ticking> },
              { label: t('Message'), render: ({ jsonData }) => jsonData.message, wide: true },
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
