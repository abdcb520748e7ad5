import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import {
  Button,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  MenuItem,
  Stack,
  TextField,
} from '@mui/material';
import { useSnackbar } from 'notistack';
import { FormEvent, ReactElement, ReactNode, useState } from 'react';
import { useSilence } from '../api/Heartbeat';
import { createOverride } from '../api/overrides';
import { parseDuration } from '../model/format';
import { OverrideSpec } from '../model/GateOverride';
import { Notice } from './Notice';

const lengths = ['15m', '1h', '4h', '12h', '1d'];
const longestReason = 256;

interface Props {
  title: string;
  action: string;
  /** Confirms that it was made. */
  done: string;
  /** Begins the GateOverride's name. */
  name: string;
  /** Undefined while it would do nothing. */
  spec?: Omit<OverrideSpec, 'reason' | 'by'>;
  /** Missing if the spec has its own end. */
  usualLength?: string;
  onClose: () => void;
  /** Says what it will do. */
  children: ReactNode;
}

/** Asks for a reason and a length, and makes a GateOverride. */
export function OverrideDialog(props: Props): ReactElement {
  const { title, action, done, name, spec, usualLength, onClose, children } = props;
  const { t } = useTranslation();
  const [reason, setReason] = useState('');
  const [length, setLength] = useState(usualLength ?? '');
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<Error>();
  const silence = useSilence();
  const { enqueueSnackbar } = useSnackbar();

  function confirm(): void {
    enqueueSnackbar(done, { variant: 'success' });
    onClose();
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (spec && !sending) {
      setSending(true);
      createOverride(name, { ...spec, reason: reason.trim() }, parseDuration(length))
        .then(confirm, setError)
        .finally(() => setSending(false));
    }
  }

  return (
    <Dialog open onClose={onClose} fullWidth maxWidth="sm">
      <form onSubmit={submit}>
        <DialogTitle sx={{ overflowWrap: 'anywhere' }}>{title}</DialogTitle>
        <DialogContent>
          <Stack gap={2} sx={{ overflowWrap: 'anywhere' }}>
            {children}
            {silence && silence.cause !== 'cached' && (
              <Notice severity="warning">
                {t('Sluice is not deciding, so this takes effect only once it is.')}
              </Notice>
            )}
            {usualLength && (
              <TextField
                select
                variant="outlined"
                label={t('For')}
                value={length}
                onChange={event => setLength(event.target.value)}
              >
                {lengths.map(it => (
                  <MenuItem key={it} value={it}>
                    {it}
                  </MenuItem>
                ))}
              </TextField>
            )}
            <TextField
              required
              variant="outlined"
              label={t('Reason')}
              helperText={t("It is recorded with your name, and shown to the jobs' owners.")}
              inputProps={{ maxLength: longestReason }}
              value={reason}
              onChange={event => setReason(event.target.value)}
            />
            {error && <Notice severity="error">{error.message}</Notice>}
          </Stack>
        </DialogContent>
        <DialogActions>
          <Button color="inherit" onClick={onClose}>
            {t('Cancel')}
          </Button>
          <Button type="submit" variant="contained" disabled={!spec || !reason.trim() || sending}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
