import { K8s, useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { Autocomplete, TextField } from '@mui/material';
import { ReactElement, useEffect, useMemo } from 'react';
import { useDispatch, useSelector } from 'react-redux';
import { useHistory, useLocation } from 'react-router-dom';
import { useListing } from '../api/useListing';
import { Namespace } from '../model/core';

function useFilter(): string[] {
  const chosen = useSelector(
    (state: { filter: { namespaces: Set<string> } }) => state.filter.namespaces
  );
  return useMemo(() => [...chosen], [chosen]);
}

/** Those of Headlamp's filter, which holds on every page, or else of the cluster's settings. Empty means all. */
export function useChosenNamespaces(): string[] {
  const chosen = useFilter();
  return chosen.length > 0 ? chosen : K8s.cluster.getAllowedNamespaces();
}

const choose = (names: string[]): { type: string; payload: string[] } => ({
  type: 'filter/setNamespaceFilter',
  payload: names.flatMap(name => name.toLowerCase().split(/[\s,]+/)),
});

/** Sets Headlamp's filter. Headlamp's own field offers nothing to a user who may not list namespaces. */
export function NamespaceField(): ReactElement {
  const { t } = useTranslation();
  const [dispatch, history, { search }] = [useDispatch(), useHistory(), useLocation()];
  const inAddress = new URLSearchParams(search).get('namespace');
  useEffect(() => {
    if (inAddress) {
      dispatch(choose([inAddress]));
    }
  }, [dispatch, inAddress]);
  const listed = useListing(Namespace).items?.map(it => it.getName());
  return (
    <Autocomplete
      multiple
      freeSolo
      autoSelect={!listed}
      size="small"
      options={listed?.sort() ?? K8s.cluster.getAllowedNamespaces()}
      value={useFilter()}
      onChange={(_, names) => {
        dispatch(choose(names));
        const query = names.length > 0 ? new URLSearchParams({ namespace: names.join(' ') }) : '';
        history.replace({ search: query.toString() });
      }}
      renderInput={field => <TextField {...field} variant="outlined" label={t('Namespaces')} />}
      sx={{ flex: '1 1 14rem', maxWidth: '28rem' }}
    />
  );
}
