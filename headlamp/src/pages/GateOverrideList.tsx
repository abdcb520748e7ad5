import { useTranslation, Utils } from '@kinvolk/headlamp-plugin/lib';
import { Button } from '@mui/material';
import { ReactElement, useState } from 'react';
import { endOverride, overridesCrd } from '../api/overrides';
import { useListing } from '../api/useListing';
import { useMay } from '../api/useMay';
import { ageColumn, ListPage } from '../components/ListPage';
import { Notice } from '../components/Notice';
import { useNow } from '../components/time';
import { GateOverride } from '../model/GateOverride';

export function GateOverrideList(): ReactElement {
  const { t } = useTranslation();
  const now = useNow();
  const mayEnd = useMay('patch', overridesCrd);

  function effect({ spec: { state, policy, job, gates } }: GateOverride): string {
    const whole = policy ? t('policy {{policy}}', { policy }) : t('every policy');
    const what = gates && !gates.includes('*') ? `${whole} (${gates.join(', ')})` : whole;
    if (job) {
      return t('Lets {{kind}} {{namespace}}/{{name}} through {{what}}', { ...job, what });
    }
    return state === 'Open' ? t('Opens {{what}}', { what }) : t('Closes {{what}}', { what });
  }

  function standing(override: GateOverride): string {
    const { endedBy: by, spec } = override;
    if (!override.inForce(now)) {
      return by ? t('Ended by {{by}}', { by }) : t('Ended');
    }
    return spec.until
      ? t('In force until {{time}}', { time: Utils.localeDate(spec.until) })
      : t('In force, with no end');
  }

  return (
    <ListPage
      title={t('Overrides')}
      emptyMessage={t('Nobody has let a job through, or opened or closed a policy.')}
      listing={useListing(GateOverride)}
      order={(a, b) =>
        Number(b.inForce(now)) - Number(a.inForce(now)) ||
        b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp)
      }
      columns={[
        { label: t('Effect'), text: effect },
        { label: t('By'), text: ({ spec }) => spec.by },
        { label: t('Reason'), text: ({ spec }) => spec.reason },
        { label: t('Jobs passed'), text: ({ passed }) => String(passed) },
        {
          label: t('Status'),
          text: standing,
          render: override => (
            <>
              <div>{standing(override)}</div>
              {mayEnd && override.inForce(now) && <EndButton name={override.getName()} />}
            </>
          ),
        },
        ageColumn(t('Age')),
      ]}
    />
  );
}

function EndButton({ name }: { name: string }): ReactElement {
  const { t } = useTranslation();
  const [error, setError] = useState<Error>();
  return (
    <>
      <Button
        size="small"
        variant="outlined"
        color="inherit"
        sx={{ py: 0, textTransform: 'none' }}
        onClick={() => endOverride(name).catch(setError)}
      >
        {t('End it now')}
      </Button>
      {error && <Notice severity="error">{error.message}</Notice>}
    </>
  );
}
