import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox, SectionHeader } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { overridesCrd } from '../api/overrides';
import { useMay } from '../api/useMay';
import { useWaits } from '../api/useWaits';
import { Wait } from '../model/waiting';
import { JobPass } from './JobPass';
import { Loaded } from './Loaded';
import { NamespaceField, useChosenNamespaces } from './NamespaceField';
import { Column, Rows, SearchField } from './Rows';
import { Age } from './time';
import { useKept } from './useKept';
import { useWaitWords } from './useWaitWords';
import { Standing, Who, Why } from './WaitCells';

/** The Workloads that wait on the given checks. With none given it is a page of its own, of all. */
export function WaitingSection({ checks }: { checks?: string[] }): ReactElement {
  const { t } = useTranslation();
  const [search, setSearch] = useKept('waiting search', '');
  const namespaces = useChosenNamespaces();
  const { workloads, waits } = useWaits(namespaces);
  const words = useWaitWords(workloads.partial);
  const mayOverride = useMay('create', overridesCrd);
  const columns: Column<Wait>[] = [
    {
      label: t('Job'),
      text: ({ workload }) => `${workload.job.name} ${words.origin(workload)}`,
      render: ({ workload }) => <Who workload={workload} words={words} />,
    },
    {
      label: t('Namespace'),
      // Other pages name a job like this, so a search must find it.
      text: ({ workload: { job } }) => `${job.namespace}/${job.name}`,
      render: ({ workload }) => workload.getNamespace(),
    },
    {
      label: t('Held by'),
      wide: true,
      text: words.why,
      render: wait => (
        <>
          <Why wait={wait} words={words} />
          <JobPass workload={wait.workload} wait={wait} mayOverride={mayOverride} />
        </>
      ),
    },
    {
      label: t('Waited'),
      sortBy: ({ since }) => -since,
      render: ({ since }) => <Age time={since} />,
    },
    {
      label: t('State'),
      text: wait => `${words.stage(wait)} ${words.quota(wait)}`,
      render: wait => <Standing wait={wait} words={words} />,
    },
  ];
  return (
    <SectionBox
      title={
        <SectionHeader
          title={t('Waiting Workloads')}
          headerStyle={checks ? 'subsection' : 'main'}
        />
      }
    >
      <Box display="flex" flexWrap="wrap" gap={2} mb={2}>
        <SearchField value={search} onChange={setSearch} />
        <NamespaceField />
      </Box>
      <Loaded listing={workloads}>
        {() => (
          <Rows
            keptAs="waiting"
            items={waits.filter(
              ({ holds, workload }) =>
                !checks ||
                (holds.length > 0
                  ? holds.map(it => it.check)
                  : workload.checks.map(it => it.name)
                ).some(name => checks.includes(name ?? ''))
            )}
            keyOf={({ workload }) => workload.metadata.uid}
            emptyMessage={
              namespaces.length > 0
                ? t('No Workload in {{namespaces}} is held.', { namespaces: namespaces.join(', ') })
                : t('No Workload is held.')
            }
            {...{ columns, search }}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
