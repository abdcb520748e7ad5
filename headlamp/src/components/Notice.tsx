import { Alert, AlertColor, AlertTitle } from '@mui/material';
import { ReactElement, ReactNode } from 'react';

interface Props {
  severity: AlertColor;
  title?: string;
  children: ReactNode;
}

/** An Alert that can be read in all of Headlamp's themes: the stock one is dark on dark. */
export function Notice({ severity, title, children }: Props): ReactElement {
  return (
    <Alert
      severity={severity}
      variant="outlined"
      sx={{
        color: 'text.primary',
        border: 1,
        borderLeft: 6,
        borderColor: `${severity}.main`,
        bgcolor: 'action.hover',
      }}
    >
      {title && <AlertTitle sx={{ fontWeight: 'bold' }}>{title}</AlertTitle>}
      {children}
    </Alert>
  );
}
