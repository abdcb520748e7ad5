import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { OverrideSpec } from '../src/model/GateOverride';
import { repository } from './host/site';

/** The operator's and the owner's. */
async function manualRoles(): Promise<string[]> {
  const page = await readFile(path.join(repository, 'docs/headlamp.md'), 'utf8');
  return [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, role]) => role);
}

/** A real API server, Kueue, Prometheus and Sluice, behind the server in test/headlamp. */
export class Bed {
  private constructor(readonly url: string, readonly stop: () => Promise<unknown>) {}

  static async start(site: string): Promise<Bed> {
    const program = path.join(repository, '.cache/bin/headlamp-bed');
    const child = spawn(program, [site], { cwd: repository, stdio: ['pipe', 'pipe', 'inherit'] });
    const exited = once(child, 'exit');
    for await (const url of createInterface(child.stdout)) {
      return new Bed(url, () => {
        child.stdin.end();
        return exited;
      });
    }
    throw new Error(`The test bed ended with status ${(await exited)[0]}`);
  }

  /** Applies YAML documents. PROMETHEUS_URL, SERVER_URL and AZURE_PROVIDER stand for the bed's own. */
  async apply(manifests: string): Promise<void> {
    await this.send('POST', '/bed/apply', manifests.replaceAll('SERVER_URL', this.url));
  }

  applyAll(objects: object[]): Promise<void> {
    return this.apply(objects.map(it => `---\n${JSON.stringify(it)}\n`).join(''));
  }

  /** The name that an override made by the bed must carry. */
  async userName(): Promise<string> {
    const review = JSON.stringify({
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'SelfSubjectReview',
    });
    const reply = await this.send(
      'POST',
      '/clusters/test/apis/authentication.k8s.io/v1/selfsubjectreviews',
      review
    );
    return (await reply.json()).status.userInfo.username;
  }

  async applyFile(name: string): Promise<void> {
    await this.apply(await readFile(new URL(name, import.meta.url), 'utf8'));
  }

  /** Gives the user `operator` the manual's role for every page. */
  async addOperator(): Promise<void> {
    await this.apply((await manualRoles())[0]);
    await this.apply(`
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: operator}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-headlamp}
      subjects: [{kind: User, name: operator}]`);
  }

  async setUp(): Promise<void> {
    await this.addOperator();
    await this.applyFile('cluster.yaml');
    await this.apply((await manualRoles())[1]);
  }

  /** Makes a check, a ClusterQueue and a LocalQueue in `vision`, all named after a policy. */
  async queue(name: string, flavors: string[], gpus = 64): Promise<void> {
    const kueue = 'apiVersion: kueue.x-k8s.io/v1beta2';
    const quotas = flavors.map(
      it => `{name: ${it}, resources: [{name: nvidia.com/gpu, nominalQuota: ${gpus}}]}`
    );
    await this.apply(
      [
        `{${kueue}, kind: AdmissionCheck, metadata: {name: ${name}}, spec: {controllerName: sluice.dev/admission-check,
          parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: ${name}}}}`,
        `{${kueue}, kind: ClusterQueue, metadata: {name: ${name}}, spec: {namespaceSelector: {},
          admissionChecksStrategy: {admissionChecks: [{name: ${name}}]},
          resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [${quotas.join(
            ', '
          )}]}]}}`,
        `{${kueue}, kind: LocalQueue, metadata: {name: ${name}, namespace: vision}, spec: {clusterQueue: ${name}}}`,
      ]
        .map(document => `---\n${document}\n`)
        .join('')
    );
  }

  async fault(
    what: 'watches/cut' | 'watches/mend' | 'sluice/freeze' | 'sluice/thaw'
  ): Promise<void> {
    await this.send('POST', `/bed/${what}`);
  }

  /** Returns once Prometheus shows the values. */
  async set(series: Record<string, number>): Promise<void> {
    await this.send('POST', '/bed/series', JSON.stringify(series));
  }

  async get<T>(apiPath: string): Promise<T> {
    return (await this.send('GET', `/clusters/test${apiPath}`)).json();
  }

  /** The specs of the GateOverrides with this reason. */
  async overrides(reason: string): Promise<OverrideSpec[]> {
    const { items } = await this.get<{ items: { spec: OverrideSpec }[] }>(
      '/apis/sluice.dev/v1alpha1/gateoverrides'
    );
    return items.map(({ spec }) => spec).filter(spec => spec.reason === reason);
  }

  async patch(apiPath: string, mergePatch: object): Promise<void> {
    await this.send('PATCH', `/clusters/test${apiPath}`, JSON.stringify(mergePatch));
  }

  async delete(apiPath: string): Promise<void> {
    await this.send('DELETE', `/clusters/test${apiPath}`);
  }

  /** Submits Jobs that ask for GPUs. */
  submit(namespace: string, names: string | string[], queue: string, gpus: number): Promise<void> {
    const labels = { 'kueue.x-k8s.io/queue-name': queue };
    const resources = { limits: { 'nvidia.com/gpu': gpus } };
    const pod = {
      restartPolicy: 'Never',
      containers: [{ name: 'main', image: 'busybox', resources }],
    };
    return this.applyAll(
      [names].flat().map(name => ({
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { namespace, name, labels },
        spec: { suspend: true, template: { spec: pod } },
      }))
    );
  }

  /** Makes the API server serve only these versions of a group's CRDs. */
  async serveOnly(group: string, served: string[]): Promise<void> {
    type Definition = {
      metadata: { name: string };
      spec: { group: string; versions: { name: string }[] };
    };
    const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    const { items } = await this.get<{ items: Definition[] }>(definitions);
    for (const { metadata, spec } of items.filter(item => item.spec.group === group)) {
      const versions = spec.versions.map(version => ({
        ...version,
        served: served.includes(version.name),
      }));
      await this.patch(`${definitions}/${metadata.name}`, { spec: { versions } });
    }
  }

  /** The versions of a group that discovery shows, which lags a change by a moment. */
  async versionsOf(group: string): Promise<string[]> {
    const { groups } = await this.get<{
      groups: { name: string; versions: { version: string }[] }[];
    }>('/apis');
    return groups.find(({ name }) => name === group)?.versions.map(({ version }) => version) ?? [];
  }

  private async send(method: string, target: string, body?: string): Promise<Response> {
    const headers = {
      'Content-Type': `application/${method === 'PATCH' ? 'merge-patch+json' : 'json'}`,
    };
    const response = await fetch(this.url + target, { method, headers, body });
    if (!response.ok) {
      throw new Error(`${method} ${target}: ${await response.text()}`);
    }
    return response;
  }
}
