import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Table, TableColumn } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement, useMemo } from 'react';
import { useSelector } from 'react-redux';
import { useListing } from '../api/useListing';
import { AdmissionCheck } from '../model/AdmissionCheck';
import { named } from '../model/common';
import { formatSpan } from '../model/format';
import { GatePolicy } from '../model/GatePolicy';
import { PolicyOf, Wait, waitsOf } from '../model/waiting';
import { Workload } from '../model/Workload';
import { Loaded } from './Loaded';
import { Ticking } from './time';
import { NextRetry, Who, Why } from './WaitCells';

/** The namespaces chosen in Headlamp's filter, which holds on every page. Empty means all. */
function useChosenNamespaces(): string[] {
  const chosen = useSelector(
    (state: { filter: { namespaces: Set<string> } }) => state.filter.namespaces
  );
  return useMemo(() => [...chosen], [chosen]);
}

/** The Workloads that wait on the given checks, or on any. */
export function WaitingTable({ checks }: { checks?: string[] }): ReactElement {
  const { t } = useTranslation();
  const namespaces = useChosenNamespaces();
  const workloads = useListing(Workload, namespaces);
  // These two only add detail: a job's owner may well not be allowed to list them.
  const allChecks = useListing(AdmissionCheck).items;
  const policies = useListing(GatePolicy).items;
  const policyOf: PolicyOf = check => named(policies, named(allChecks, check)?.policyName);

  // Headlamp redraws a cell only when its accessor's value changes, and searches those values.
  const columns: TableColumn<Wait>[] = [
    {
      id: 'job',
      header: t('Job'),
      gridTemplate: 'minmax(9rem, 1fr)',
      accessorFn: ({ workload }) => `${workload.job.name} ${workload.queueName}`,
      Cell: ({ row }) => <Who workload={row.original.workload} />,
    },
    {
      id: 'namespace',
      header: t('Namespace'),
      gridTemplate: 'max-content',
      accessorFn: ({ workload }) => workload.getNamespace(),
    },
    {
      id: 'why',
      header: t('Held by'),
      gridTemplate: 'minmax(16rem, 4fr)',
      accessorFn: ({ holds, retryAt }) =>
        holds
          .flatMap(hold => [
            hold.check,
            ...hold.reasons.flatMap(Object.values),
            hold.likelyGates,
            !retryAt && hold.next,
          ])
          .filter(Boolean)
          .join(' '),
      Cell: ({ row }) => <Why wait={row.original} />,
    },
    {
      id: 'since',
      header: t('Waited'),
      gridTemplate: 'max-content',
      enableColumnFilter: false,
      enableGlobalFilter: false,
      accessorFn: ({ since }) => -since,
      Cell: ({ row }) => <Ticking time={row.original.since}>{formatSpan}</Ticking>,
    },
    {
      id: 'retry',
      header: t('Next retry'),
      gridTemplate: 'max-content',
      enableColumnFilter: false,
      enableGlobalFilter: false,
      accessorFn: ({ retryAt, attempts, workload }) =>
        `${retryAt ?? 0} ${attempts} ${workload.reservedAt}`,
      Cell: ({ row }) => <NextRetry wait={row.original} />,
    },
  ];
  return (
    <Loaded listing={workloads}>
      {items => (
        <Table
          // Headlamp draws the headings once, and translations arrive after the first render.
          key={columns[0].header}
          columns={columns}
          data={waitsOf(items, policyOf, Date.now(), checks)}
          getRowId={({ workload }) => workload?.metadata.uid}
          emptyMessage={
            namespaces.length > 0
              ? t('No Workload in {{namespaces}} is held.', { namespaces: namespaces.join(', ') })
              : t('No Workload is held.')
          }
        />
      )}
    </Loaded>
  );
}
