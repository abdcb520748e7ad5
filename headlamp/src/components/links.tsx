import { Link } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement, ReactNode } from 'react';
import { useCrdName } from '../api/useCrdName';
import { useMay } from '../api/useMay';
import { isGatePolicy, Parameters } from '../model/AdmissionCheck';
import { formatParameters } from '../model/format';
import { routes } from '../routes';
import { Column } from './Rows';

type Page = 'check' | 'policy' | 'provider';

/** A link to one of this plugin's detail pages. */
export function PageLink({
  to,
  name,
  children,
}: {
  to: Page;
  name: string;
  children?: ReactNode;
}): ReactElement {
  return (
    <Link routeName={routes[to]} params={{ name }}>
      {children ?? name}
    </Link>
  );
}

export function nameColumn(label: string, to: Page): Column<{ getName(): string }> {
  return {
    label,
    text: item => item.getName(),
    render: item => <PageLink to={to} name={item.getName()} />,
  };
}

/** A link to Headlamp's own page for a cluster-scoped custom resource, if the user may open that. */
export function CustomResourceLink({
  crd,
  name,
  children = name,
}: {
  crd: string;
  name: string;
  children?: ReactNode;
}): ReactElement {
  const mayGetKind = useMay('get', 'customresourcedefinitions.apiextensions.k8s.io', crd);
  return useMay('get', crd, name) && mayGetKind ? (
    <Link routeName="customresource" params={{ crd, namespace: '-', crName: name }}>
      {children}
    </Link>
  ) : (
    <>{children}</>
  );
}

export function ParametersLink({ parameters }: { parameters?: Parameters }): ReactElement {
  if (!parameters) {
    return <>-</>;
  }
  return isGatePolicy(parameters) ? (
    <PageLink to="policy" name={parameters.name}>
      {formatParameters(parameters)}
    </PageLink>
  ) : (
    <OtherParametersLink parameters={parameters} />
  );
}

function OtherParametersLink({ parameters }: { parameters: Parameters }): ReactElement {
  const crd = useCrdName(parameters.apiGroup, parameters.kind);
  const text = formatParameters(parameters);
  return crd ? (
    <CustomResourceLink crd={crd} name={parameters.name}>
      {text}
    </CustomResourceLink>
  ) : (
    <>{text}</>
  );
}
