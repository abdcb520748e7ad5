import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Alert, AlertTitle } from '@mui/material';
import { ReactElement } from 'react';
import { overridesCrd } from '../api/overrides';
import { useListing } from '../api/useListing';
import { useMay } from '../api/useMay';
import { named } from '../model/common';
import { GateOverride } from '../model/GateOverride';
import { GatePolicy, Override } from '../model/GatePolicy';
import { EndButton } from './EndButton';
import { useOverrideWords } from './useOverrideWords';

interface Props {
  policy: GatePolicy;
  override: Override;
}

export function OverrideBanner({ policy, override }: Props): ReactElement {
  const { t } = useTranslation();
  const words = useOverrideWords();
  const mayEnd = useMay('patch', overridesCrd);
  const object = named(useListing(GateOverride).items, override.name);
  const gates = policy.holdingDespite(override).join(', ');
  return (
    <Alert variant="filled" severity={policy.isShutBy(override) ? 'error' : 'warning'}>
      <AlertTitle>{words.heading(policy, override)}</AlertTitle>
      <div>{override.message}</div>
      {gates && (
        <div>{t('Even so, jobs are held by {{gates}}. Their rows below say why.', { gates })}</div>
      )}
      {words.terms(override)}
      {mayEnd && object && <EndButton override={object} />}
    </Alert>
  );
}
