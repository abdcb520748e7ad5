import { createContext, ReactElement, ReactNode, useContext, useState } from 'react';

type Show = (dialog: ReactElement | undefined) => void;

const ShowDialog = createContext<Show>(() => undefined);

/** Shows a dialog or, given undefined, closes it. */
export function useShowDialog(): Show {
  return useContext(ShowDialog);
}

/** Holds a row's dialog apart from the row, which may move to another page while someone types. */
export function Dialogs({ children }: { children: ReactNode }): ReactElement {
  const [dialog, setDialog] = useState<ReactElement>();
  return (
    <ShowDialog.Provider value={setDialog}>
      {children}
      {dialog}
    </ShowDialog.Provider>
  );
}
