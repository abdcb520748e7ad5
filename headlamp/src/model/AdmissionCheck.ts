import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { routes } from '../routes';
import { conditionOf, Health, healthOf, kueueVersion, Resource } from './common';

export interface Parameters {
  apiGroup: string;
  kind: string;
  name: string;
}

interface Spec {
  controllerName: string;
  parameters?: Parameters;
}

export class AdmissionCheck extends KubeObject<Resource<Spec>> {
  static kind = 'AdmissionCheck';
  static apiName = 'admissionchecks';
  static apiVersion = kueueVersion;
  static isNamespaced = false;

  static get detailsRoute(): string {
    return routes.check;
  }

  static get listRoute(): string {
    return routes.checks;
  }

  get controllerName(): string {
    return this.jsonData.spec?.controllerName ?? '';
  }

  get parameters(): Parameters | undefined {
    return this.jsonData.spec?.parameters;
  }

  get foreign(): boolean {
    return this.controllerName !== 'sluice.dev/admission-check';
  }

  /** The GatePolicy that Sluice applies for this check, if it is Sluice's. */
  get policyName(): string | undefined {
    return !this.foreign && this.parameters && isGatePolicy(this.parameters)
      ? this.parameters.name
      : undefined;
  }

  /** Kueue halts every queue of a check that is not, also if that has no status at all. */
  get active(): boolean {
    return conditionOf(this.jsonData, 'Active')?.status === 'True';
  }

  get health(): Health {
    return healthOf(this.jsonData, 'Active');
  }
}

export function isGatePolicy({ apiGroup, kind }: Parameters): boolean {
  return apiGroup === 'sluice.dev' && kind === 'GatePolicy';
}
