import { Link } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import { ReactElement, ReactNode } from 'react';
import { useCrdName } from '../api/useCrdName';
import { isGatePolicy, Parameters } from '../model/AdmissionCheck';
import { formatParameters } from '../model/format';
import { routes } from '../routes';

/** A link to one of this plugin's detail pages. */
export function PageLink({
  to,
  name,
  children,
}: {
  to: 'check' | 'policy' | 'provider';
  name: string;
  children?: ReactNode;
}): ReactElement {
  return (
    <Link routeName={routes[to]} params={{ name }}>
      {children ?? name}
    </Link>
  );
}

/** A link to Headlamp's own page for any custom resource. */
export function CustomResourceLink({
  crd,
  namespace = '-',
  name,
  children,
}: {
  crd: string;
  namespace?: string;
  name: string;
  children?: ReactNode;
}): ReactElement {
  return (
    <Link routeName="customresource" params={{ crd, namespace, crName: name }}>
      {children ?? name}
    </Link>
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
