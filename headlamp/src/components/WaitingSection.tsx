import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox, SectionFilterHeader } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { WaitingTable } from './WaitingTable';

/** With no checks given it is a page of its own. */
export function WaitingSection({ checks }: { checks?: string[] }): ReactElement {
  const { t } = useTranslation();
  return (
    <SectionBox
      title={
        <SectionFilterHeader
          title={t('Waiting Workloads')}
          headerStyle={checks ? 'subsection' : 'main'}
        />
      }
    >
      <WaitingTable checks={checks} />
    </SectionBox>
  );
}
