import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { Link, StatusLabel } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { useOutdated } from '../api/Heartbeat';
import { overridesCrd } from '../api/overrides';
import { useMay } from '../api/useMay';
import { named } from '../model/common';
import { GatePolicy } from '../model/GatePolicy';
import { ListedOverride } from '../model/overrides';
import { routes } from '../routes';
import { EndButton } from './EndButton';
import { Aside } from './labels';
import { PageLink } from './links';
import { Column } from './Rows';

/** What was asked for, which need not be what happens. */
export function useAskedColumn(policies: GatePolicy[]): Column<ListedOverride> {
  const { t } = useTranslation();

  function subject({ asked: { state, job, topUp, policy } }: ListedOverride): string {
    if (job) {
      return t('Let {{kind}} {{namespace}}/{{name}} through', { ...job });
    }
    if (topUp) {
      return t('Top up {{tenant}} by {{hours}} hours of {{limit}}', topUp);
    }
    const what = policy ? t('policy {{policy}}', { policy }) : t('every policy');
    return state === 'Open' ? t('Open {{what}}', { what }) : t('Close {{what}}', { what });
  }

  function scope({ asked: { job, topUp, policy, namespace, gates } }: ListedOverride): string {
    const only = topUp ? [topUp.gate] : gates?.includes('*') ? undefined : gates;
    const parts = [
      (job || topUp) && policy && t('policy {{policy}}', { policy }),
      namespace && t('only for namespace {{namespace}}', { namespace }),
      only && t('only at {{gates}}', { gates: only.join(', ') }),
    ];
    return parts.filter(Boolean).join(', ');
  }

  function link(row: ListedOverride): ReactElement {
    const { job, policy } = row.asked;
    if (job) {
      return (
        <Link routeName={routes.job} params={{ namespace: job.namespace, name: job.name }}>
          {subject(row)}
        </Link>
      );
    }
    return policy && named(policies, policy) ? (
      <PageLink to="policy" name={policy}>
        {subject(row)}
      </PageLink>
    ) : (
      <>{subject(row)}</>
    );
  }

  return {
    label: t('Asked for'),
    long: true,
    text: row => `${subject(row)} ${scope(row)}`,
    render: row => (
      <>
        {link(row)}
        <Aside>{scope(row)}</Aside>
      </>
    ),
  };
}

export function useStandingColumn(): Column<ListedOverride> {
  const { t } = useTranslation();
  const mayEnd = useMay('patch', overridesCrd);
  const outdated = useOutdated();
  const looks = {
    InForce: outdated ? (['', t('Was in force')] as const) : (['success', t('In force')] as const),
    NoEffect: ['warning', t('No effect')],
    Ended: ['', t('Ended')],
    Unreported: ['', t('Not applied yet')],
  } as const;

  function when({ endedAt, asked: { until } }: ListedOverride): string {
    if (endedAt) {
      return t('at {{time}}', { time: Utils.localeDate(endedAt) });
    }
    return until ? t('until {{time}}', { time: Utils.localeDate(until) }) : t('with no end');
  }

  return {
    label: t('Status'),
    text: row => `${looks[row.standing][1]} ${when(row)}`,
    render: row => (
      <>
        <StatusLabel status={looks[row.standing][0]}>{looks[row.standing][1]}</StatusLabel>
        <Box mt={0.5} minWidth="8rem">
          <Aside>{when(row)}</Aside>
        </Box>
        {mayEnd && row.object && <EndButton override={row.object} />}
      </>
    ),
  };
}
