import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { SectionBox } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement } from 'react';
import { Resource, timeOf } from '../model/common';
import { Rows } from './Rows';
import { Age } from './time';

/** Headlamp's own table hides the message, which is the useful part, in a tooltip. */
export function Conditions({ resource }: { resource: Resource<unknown> }): ReactElement {
  const { t } = useTranslation();
  return (
    <SectionBox title={t('Conditions')}>
      <Rows
        items={resource.status?.conditions ?? []}
        keyOf={({ type }) => type}
        emptyMessage={t('Its controller has reported nothing. Is it running?')}
        columns={[
          { label: t('Condition'), render: ({ type }) => type },
          { label: t('Status'), render: ({ status }) => status },
          { label: t('Reason'), render: ({ reason }) => reason },
          { label: t('Message'), render: ({ message }) => message, wide: true },
          {
            label: t('Since'),
            render: ({ lastTransitionTime }) => <Age time={timeOf(lastTransitionTime)} />,
          },
        ]}
      />
    </SectionBox>
  );
}
