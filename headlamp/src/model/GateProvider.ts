import { KubeObject } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { routes } from '../routes';
import { Health, healthOf, Resource, sluiceVersion } from './common';

const types = ['prometheus', 'http', 'aws', 'gcp', 'azure'] as const;

interface Backend {
  url?: string;
  project?: string;
  subscriptionID?: string;
  region?: string;
  auth?: object;
}

type Spec = { timeout?: string } & Partial<Record<(typeof types)[number], Backend>>;

/** A field that names one key of a Secret. The Secret itself is never fetched. */
export interface SecretUse {
  field: string;
  name: string;
  key: string;
}

export class GateProvider extends KubeObject<Resource<Spec>> {
  static kind = 'GateProvider';
  static apiName = 'gateproviders';
  static apiVersion = sluiceVersion;
  static isNamespaced = false;

  static get detailsRoute(): string {
    return routes.provider;
  }

  static get listRoute(): string {
    return routes.providers;
  }

  get type(): (typeof types)[number] | undefined {
    return types.find(type => this.jsonData.spec?.[type]);
  }

  private get backend(): Backend {
    return (this.type && this.jsonData.spec?.[this.type]) ?? {};
  }

  /** A URL, or a cloud's account and region. */
  get target(): string {
    const { url, project, subscriptionID, region } = this.backend;
    return url ?? [project, subscriptionID, region].filter(Boolean).join(', ');
  }

  get auth(): string | undefined {
    return Object.keys(this.backend.auth ?? {})[0];
  }

  get timeout(): string {
    const usual: Record<string, string> = { aws: '30s', gcp: '30s', azure: '1m' };
    return this.jsonData.spec?.timeout ?? usual[this.type ?? ''] ?? '10s';
  }

  get secrets(): SecretUse[] {
    return secretsIn(this.backend, []);
  }

  get health(): Health {
    return healthOf(this.jsonData, 'Ready');
  }
}

/** These hold the user's own keys, which may well be `name` and `key`. */
const plainMaps = ['headers', 'queryParams', 'endpointParams'];

function secretsIn(value: unknown, path: string[]): SecretUse[] {
  if (typeof value !== 'object' || value === null || plainMaps.includes(path.at(-1) ?? '')) {
    return [];
  }
  const { name, key } = value as Record<string, unknown>;
  if (typeof name === 'string' && typeof key === 'string') {
    return [{ field: path.join('.'), name, key }];
  }
  return Object.entries(value).flatMap(([field, inner]) => secretsIn(inner, [...path, field]));
}
