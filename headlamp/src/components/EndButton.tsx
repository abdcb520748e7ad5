import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement, useState } from 'react';
import { endOverride } from '../api/overrides';
import { GateOverride } from '../model/GateOverride';
import { Notice } from './Notice';
import { SmallButton } from './SmallButton';

export function EndButton({ override }: { override: GateOverride }): ReactElement | null {
  const { t } = useTranslation();
  const [error, setError] = useState<Error>();
  if (override.over) {
    return null;
  }
  const { policy, job } = override.spec;
  return (
    <div>
      <SmallButton onClick={() => endOverride(override.getName()).catch(setError)}>
        {policy || job ? t('End it now') : t('End it for every policy')}
      </SmallButton>
      {error && <Notice severity="error">{error.message}</Notice>}
    </div>
  );
}
