import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Checkbox, FormControlLabel, FormGroup, TextField } from '@mui/material';
import { ReactElement, useState } from 'react';
import { useListing } from '../api/useListing';
import { named } from '../model/common';
import { Namespace } from '../model/core';
import { typeOf } from '../model/gate';
import { GatePolicy } from '../model/GatePolicy';
import { Notice } from './Notice';
import { OverrideDialog } from './OverrideDialog';
import { useOverrideWords } from './useOverrideWords';

interface Props {
  policy: GatePolicy;
  onClose: () => void;
}

export function OpenDialog({ policy, onClose }: Props): ReactElement {
  const { t } = useTranslation();
  const specs = policy.gates.map(({ spec }) => spec);
  // As `sluice open` does, it leaves out the gates that hand out room.
  const [gates, setGates] = useState(
    specs.filter(spec => ['threshold', 'http'].includes(typeOf(spec))).map(({ name }) => name)
  );
  const [namespace, setNamespace] = useState<string>();
  const name = policy.getName();
  return (
    <OverrideDialog
      title={t('Open policy {{name}}', { name })}
      action={t('Open it')}
      done={t('The override for policy {{name}} is recorded.', { name })}
      name={`open-${name}`}
      spec={gates.length > 0 ? { state: 'Open', policy: name, namespace, gates } : undefined}
      usualLength="1h"
      onClose={onClose}
    >
      <div>
        {namespace
          ? t('The jobs of namespace {{namespace}} pass the gates that you tick.', { namespace })
          : t(
              'The jobs that wait ({{waiting}} now), and all new ones, pass the gates that you tick.',
              {
                waiting: policy.waiting,
              }
            )}{' '}
        {t('The others still hold them.')}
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
      <OneNamespace value={namespace} onChange={setNamespace} />
      {policy.invalid && (
        <Notice severity="warning">{t('The policy is invalid, and no override passes it.')}</Notice>
      )}
      <Warnings {...{ policy, namespace }} ofClosure={t('That closure beats this override.')} />
    </OverrideDialog>
  );
}

export function CloseDialog({ policy, onClose }: Props): ReactElement {
  const { t } = useTranslation();
  const [namespace, setNamespace] = useState<string>();
  const name = policy.getName();
  return (
    <OverrideDialog
      title={t('Close policy {{name}}', { name })}
      action={t('Close it')}
      done={t('The override for policy {{name}} is recorded.', { name })}
      name={`close-${name}`}
      spec={{ state: 'Closed', policy: name, namespace }}
      usualLength="1h"
      onClose={onClose}
    >
      <div>
        {namespace
          ? t('Every job of namespace {{namespace}} that has not started is held.', { namespace })
          : t('Every job that has not started is held.')}{' '}
        {t('Running jobs go on, unless a gate pauses them.')}
      </div>
      <OneNamespace value={namespace} onChange={setNamespace} />
      <Warnings
        {...{ policy, namespace }}
        ofClosure={t('This does not replace that closure. Jobs are held until both have ended.')}
      />
    </OverrideDialog>
  );
}

function OneNamespace(props: { value?: string; onChange: (name?: string) => void }): ReactElement {
  const { value, onChange } = props;
  const { t } = useTranslation();
  const known = useListing(Namespace).items;
  const unknown = Boolean(value && known && !named(known, value));
  return (
    <TextField
      variant="outlined"
      label={t('Namespace')}
      helperText={unknown ? t('There is no such namespace.') : t('Leave it empty for all.')}
      error={unknown}
      value={value ?? ''}
      onChange={event => onChange(event.target.value.trim().toLowerCase() || undefined)}
    />
  );
}

function Warnings(props: {
  policy: GatePolicy;
  namespace?: string;
  ofClosure: string;
}): ReactElement {
  const { policy, namespace, ofClosure } = props;
  const { t } = useTranslation();
  const words = useOverrideWords();
  if (policy.shadow) {
    return <Notice severity="warning">{t('It has no effect in Shadow mode.')}</Notice>;
  }
  return (
    <>
      {policy.closuresFor(namespace).map(closure => (
        <Notice key={closure.name ?? ''} severity="warning" title={words.heading(policy, closure)}>
          {words.terms(closure)} {ofClosure}
        </Notice>
      ))}
    </>
  );
}
