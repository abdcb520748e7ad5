import { Button, ButtonProps } from '@mui/material';
import { ReactElement } from 'react';

export function SmallButton(props: ButtonProps): ReactElement {
  return (
    <Button
      size="small"
      variant="outlined"
      color="inherit"
      sx={{ py: 0, my: 0.25, textTransform: 'none', whiteSpace: 'nowrap', flex: 'none' }}
      {...props}
    />
  );
}
