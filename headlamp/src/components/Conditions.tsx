import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { DateLabel, SectionBox, SimpleTable } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { Condition, Resource } from '../model/common';

/** Headlamp's own table hides the message, which is the useful part, in a tooltip. */
export function Conditions({ resource }: { resource: Resource<unknown> }): ReactElement {
  const { t } = useTranslation();
  return (
    <SectionBox title={t('Conditions')}>
      <SimpleTable
        data={resource.status?.conditions ?? []}
        emptyMessage={t('Its controller has reported nothing. Is it running?')}
        columns={[
          { label: t('Condition'), datum: 'type' },
          { label: t('Status'), datum: 'status' },
          { label: t('Reason'), datum: 'reason' },
          { label: t('Message'), datum: 'message', gridTemplate: 4 },
          {
            label: t('Since'),
            getter: ({ lastTransitionTime: time }: Condition) =>
              time && <DateLabel key={time} date={time} format="mini" />,
          },
        ]}
      />
    </SectionBox>
  );
}
