import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox, SectionHeader } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { Box } from '@mui/material';
import { ReactElement } from 'react';
import { useListing } from '../api/useListing';
import { Loaded } from '../components/Loaded';
import { useAskedColumn, useStandingColumn } from '../components/overrideColumns';
import { Column, Rows, SearchField } from '../components/Rows';
import { Age } from '../components/time';
import { useKept } from '../components/useKept';
import { GateOverride } from '../model/GateOverride';
import { GatePolicy } from '../model/GatePolicy';
import { ListedOverride, listOverrides } from '../model/overrides';

export function GateOverrideList(): ReactElement {
  const { t } = useTranslation();
  const [search, setSearch] = useKept('search', '');
  const overrides = useListing(GateOverride);
  const policies = useListing(GatePolicy).items ?? [];
  const columns: Column<ListedOverride>[] = [
    useAskedColumn(policies),
    useStandingColumn(),
    { label: t('Effect'), text: ({ effect }) => effect, long: true },
    { label: t('By'), text: ({ asked }) => asked.by ?? t("The policy's own spec"), long: true },
    { label: t('Reason'), text: ({ asked }) => asked.reason ?? '', long: true },
    {
      label: t('Jobs passed'),
      text: ({ object }) => (object?.spec.state === 'Open' ? String(object.passed) : ''),
    },
    {
      label: t('Age'),
      sortBy: ({ madeAt = 0 }) => -madeAt,
      render: ({ madeAt }) => <Age time={madeAt} />,
    },
  ];
  return (
    <SectionBox title={<SectionHeader title={t('Overrides')} />}>
      <Box display="flex" mb={2}>
        <SearchField value={search} onChange={setSearch} />
      </Box>
      <Loaded listing={overrides}>
        {items => (
          <Rows
            keptAs="overrides"
            items={listOverrides(items, policies)}
            keyOf={({ key }) => key}
            emptyMessage={t(
              'Nobody has let a job through, opened or closed a policy, or topped up a budget.'
            )}
            {...{ columns, search }}
          />
        )}
      </Loaded>
    </SectionBox>
  );
}
