import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { TextField } from '@mui/material';
import { ReactElement, useState } from 'react';
import { isPositiveLimit } from '../model/format';
import { useShowDialog } from './Dialogs';
import { OverrideDialog } from './OverrideDialog';
import { SmallButton } from './SmallButton';

interface Props {
  policy: string;
  gate: string;
  limit: string;
  tenant: string;
  periodEnd: string;
}

export function TopUpButton(props: Props): ReactElement {
  const { t } = useTranslation();
  const show = useShowDialog();
  return <SmallButton onClick={() => show(<TopUpDialog {...props} />)}>{t('Top up')}</SmallButton>;
}

function TopUpDialog({ policy, gate, limit, tenant, periodEnd: until }: Props): ReactElement {
  const { t } = useTranslation();
  const show = useShowDialog();
  const [typed, setTyped] = useState('');
  const topUp = { gate, limit, tenant, hours: typed.trim() };
  const valid = isPositiveLimit(topUp.hours);
  return (
    <OverrideDialog
      title={t('Top up {{tenant}}', { tenant })}
      action={t('Add the hours')}
      done={t('The top-up for {{tenant}} is recorded.', { tenant })}
      name={`top-up-${policy}`}
      spec={valid ? { state: 'TopUp', policy, topUp, until } : undefined}
      onClose={() => show(undefined)}
    >
      <div>
        {t(
          'It adds hours of {{limit}} in gate {{gate}}, until the budget renews at {{time}}. It opens no gate.',
          { limit, gate, time: Utils.localeDate(until) }
        )}
      </div>
      <TextField
        required
        variant="outlined"
        label={t('Hours')}
        helperText={t('More than 0, written as the limit is: 100, 0.5 or 64Gi.')}
        error={typed !== '' && !valid}
        value={typed}
        onChange={event => setTyped(event.target.value)}
      />
    </OverrideDialog>
  );
}
