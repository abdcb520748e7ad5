import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { NameValueTableRow, SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { BackoffTerms } from '../components/BackoffTerms';
import { BudgetSection } from '../components/BudgetSection';
import { Conditions } from '../components/Conditions';
import { DetailPage } from '../components/DetailPage';
import { GateCard } from '../components/GateCard';
import { Wrapped } from '../components/labels';
import { PageLink } from '../components/links';
import { Loaded } from '../components/Loaded';
import { PolicyActions } from '../components/PolicyActions';
import { ModeBanners } from '../components/PolicyMode';
import { WaitingSection } from '../components/WaitingSection';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { GatePolicy } from '../model/GatePolicy';

export function GatePolicyDetail(): ReactElement {
  const { t } = useTranslation();
  const checks = useListing(AdmissionCheck);
  const checksOf = (policy: GatePolicy): string[] =>
    (checks.items ?? [])
      .filter(check => check.policyName === policy.getName())
      .map(check => check.getName());

  function deadlineWords({ spec: { deadline } }: GatePolicy): string {
    if (deadline?.then !== 'Admit') {
      return t('Reject after {{after}}. Kueue may then delete the Job', deadline);
    }
    return t('After {{after}}, passes {{gates}}', {
      after: deadline.after,
      gates: deadline.gates?.join(', ') ?? t('all threshold and http gates'),
    });
  }

  function facts(policy: GatePolicy): NameValueTableRow[] {
    const { queueing, rampUp, deadline, steer } = policy.spec;
    const usedBy = checksOf(policy).map(name => <PageLink key={name} to="check" name={name} />);
    return [
      {
        name: t('Admission Checks'),
        value: (
          <Loaded listing={checks}>
            {() =>
              usedBy.length > 0 ? <Wrapped>{usedBy}</Wrapped> : t('None, so its gates are not read')
            }
          </Loaded>
        ),
      },
      { name: t('Backoff'), value: <BackoffTerms policy={policy} /> },
      { name: t('Steering'), value: t('A held job moves to a flavor that is open'), hide: !steer },
      { name: t('Queueing'), value: queueing, hide: queueing !== 'StrictFIFO' },
      {
        name: t('Ramp-up'),
        value: t('At most {{workloads}} in any {{per}}', rampUp),
        hide: !rampUp,
      },
      {
        name: t('Deadline'),
        value: deadlineWords(policy),
        hide: !deadline,
      },
    ];
  }

  return (
    <DetailPage
      listing={useListing(GatePolicy)}
      banner={policy => (
        <>
          <ModeBanners policy={policy} />
          <PolicyActions policy={policy} />
        </>
      )}
      facts={facts}
    >
      {policy => (
        <>
          <SectionBox title={t('Gates')}>
            <Box
              display="grid"
              gap={2}
              mb={2}
              gridTemplateColumns="repeat(auto-fit, minmax(min(22rem, 100%), 1fr))"
            >
              {policy.gates.map(gate => (
                <GateCard
                  key={gate.spec.name}
                  gate={gate}
                  onlyReportsPauses={policy.onlyReportsPauses}
                />
              ))}
            </Box>
          </SectionBox>
          {policy.gates.map(
            ({ spec }) =>
              spec.budget && <BudgetSection key={spec.name} policy={policy.getName()} spec={spec} />
          )}
          {checks.items && <WaitingSection checks={checksOf(policy)} />}
          <Conditions resource={policy.jsonData} />
        </>
      )}
    </DetailPage>
  );
}
