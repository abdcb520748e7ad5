import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Event } from '../model/core';
import { Finding } from '../model/decision';
import { GatePolicy } from '../model/GatePolicy';
import { findingsOf, Wait } from '../model/waiting';
import { Workload } from '../model/Workload';
import { Aside, StateLabel } from './labels';
import { PageLink } from './links';
import { Loaded } from './Loaded';
import { Rows } from './Rows';
import { Age } from './time';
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

/** The gates that hold, steer or rejected the job, or that it was let past. */
export function JobGates({ workload, wait }: { workload: Workload; wait?: Wait }): ReactElement {
  const { t } = useTranslation();
  const maySeePolicies = Boolean(useListing(GatePolicy).items);
  const { decision, rejected, steeredFrom } = workload;
  const decided = (rejected ? decision?.holds : decision?.passed) ?? [];
  const findings = wait ? findingsOf(wait.holds) : decided;

  function withNone(): string {
    if (rejected) {
      return t('It was rejected, and no gate is on record. Its events may say why.');
    }
    if (steeredFrom.length > 0) {
      return t('A gate has steered it away from {{labels}}.', { labels: steeredFrom.join(', ') });
    }
    return wait?.stage === 'QueueInactive'
      ? t('No gate judges it while its queue is inactive.')
      : t('No gate holds it.');
  }

  const details = ({ text, passedBy, by }: Finding): ReactElement => (
    <>
      {text}
      <Aside>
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
        emptyMessage={withNone()}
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
              { label: t('Age'), render: ({ at }) => <Age time={at} /> },
              { label: t('Message'), render: ({ jsonData }) => jsonData.message, wide: true },
            ]}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
