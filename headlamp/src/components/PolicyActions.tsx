import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, Button, Checkbox, FormControlLabel, FormGroup } from '@mui/material';
import { ReactElement, useState } from 'react';
import { overridesCrd } from '../api/overrides';
import { useMay } from '../api/useMay';
import { typeOf } from '../model/gate';
import { GatePolicy } from '../model/GatePolicy';
import { Notice } from './Notice';
import { OverrideDialog } from './OverrideDialog';

interface Props {
  policy: GatePolicy;
  onClose: () => void;
}

export function PolicyActions({ policy }: { policy: GatePolicy }): ReactElement | null {
  const { t } = useTranslation();
  const [asking, setAsking] = useState<'open' | 'close'>();
  if (!useMay('create', overridesCrd)) {
    return null;
  }
  const onClose = (): void => setAsking(undefined);
  return (
    <Box display="flex" gap={1} mb={2} sx={{ '& > button': { textTransform: 'none' } }}>
      <Button variant="outlined" color="inherit" onClick={() => setAsking('open')}>
        {t('Open for…')}
      </Button>
      <Button variant="outlined" color="inherit" onClick={() => setAsking('close')}>
        {t('Close for…')}
      </Button>
      {asking === 'open' && <OpenDialog {...{ policy, onClose }} />}
      {asking === 'close' && <CloseDialog {...{ policy, onClose }} />}
    </Box>
  );
}

function OpenDialog({ policy, onClose }: Props): ReactElement {
  const { t } = useTranslation();
  const specs = policy.gates.map(({ spec }) => spec);
  // As `sluice open` does, it leaves out the gates that hand out room.
  const [gates, setGates] = useState(
    specs.filter(spec => ['threshold', 'http'].includes(typeOf(spec))).map(({ name }) => name)
  );
  const name = policy.getName();
  return (
    <OverrideDialog
      title={t('Open policy {{name}}', { name })}
      action={t('Open it')}
      name={`open-${name}`}
      spec={gates.length > 0 ? { state: 'Open', policy: name, gates } : undefined}
      usualLength="1h"
      onClose={onClose}
    >
      <div>
        {t(
          'The jobs that wait ({{waiting}} now), and all new ones, pass the gates that you tick. The others still hold them.',
          { waiting: policy.waiting }
        )}
      </div>
      <FormGroup>
        {specs.map(spec => (
          <FormControlLabel
            key={spec.name}
            label={`${spec.name} (${typeOf(spec)})`}
            control={<Checkbox checked={gates.includes(spec.name)} />}
            onChange={(_, ticked) =>
              setGates(ticked ? [...gates, spec.name] : gates.filter(it => it !== spec.name))
            }
          />
        ))}
      </FormGroup>
      {policy.invalid && (
        <Notice severity="warning">{t('The policy is invalid, and no override passes it.')}</Notice>
      )}
      {policy.overridesAt(Date.now()).some(({ state }) => state === 'Closed') && (
        <Notice severity="warning">
          {t('Another override closes the policy, and beats this one.')}
        </Notice>
      )}
      <ShadowNotice policy={policy} />
    </OverrideDialog>
  );
}

function CloseDialog({ policy, onClose }: Props): ReactElement {
  const { t } = useTranslation();
  const name = policy.getName();
  return (
    <OverrideDialog
      title={t('Close policy {{name}}', { name })}
      action={t('Close it')}
      name={`close-${name}`}
      spec={{ state: 'Closed', policy: name }}
      usualLength="1h"
      onClose={onClose}
    >
      <div>
        {t(
          'Every job that has not started is held. Running jobs go on, unless a gate pauses them.'
        )}
      </div>
      <ShadowNotice policy={policy} />
    </OverrideDialog>
  );
}

function ShadowNotice({ policy }: { policy: GatePolicy }): ReactElement | null {
  const { t } = useTranslation();
  return policy.shadow ? (
    <Notice severity="warning">{t('It has no effect in Shadow mode.')}</Notice>
  ) : null;
}
