import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Box, Button } from '@mui/material';
import { ReactElement, useState } from 'react';
import { overridesCrd } from '../api/overrides';
import { useMay } from '../api/useMay';
import { GatePolicy } from '../model/GatePolicy';
import { CloseDialog, OpenDialog } from './PolicyDialogs';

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
