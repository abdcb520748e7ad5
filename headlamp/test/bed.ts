import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { repository } from './host/site';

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

  /** Applies YAML documents, in which PROMETHEUS_URL stands for the bed's Prometheus. */
  async apply(manifests: string): Promise<void> {
    await this.send('POST', '/bed/apply', manifests);
  }

  /** Returns once Prometheus shows the values. */
  async set(series: Record<string, number>): Promise<void> {
    await this.send('POST', '/bed/series', JSON.stringify(series));
  }

  async get<T>(apiPath: string): Promise<T> {
    return (await this.send('GET', `/clusters/test${apiPath}`)).json();
  }

  async patch(apiPath: string, mergePatch: object): Promise<void> {
    await this.send('PATCH', `/clusters/test${apiPath}`, JSON.stringify(mergePatch));
  }

  async delete(apiPath: string): Promise<void> {
    await this.send('DELETE', `/clusters/test${apiPath}`);
  }

  /** Submits a Job that asks for GPUs. */
  submit(namespace: string, name: string, queue: string, gpus: number): Promise<void> {
    return this.apply(`
      apiVersion: batch/v1
      kind: Job
      metadata: {namespace: ${namespace}, name: ${name}, labels: {kueue.x-k8s.io/queue-name: ${queue}}}
      spec:
        suspend: true
        template:
          spec:
            restartPolicy: Never
            containers: [{name: main, image: busybox, resources: {limits: {nvidia.com/gpu: ${gpus}}}}]`);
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
    const headers =
      method === 'PATCH' ? { 'Content-Type': 'application/merge-patch+json' } : undefined;
    const response = await fetch(this.url + target, { method, headers, body });
    if (!response.ok) {
      throw new Error(`${method} ${target}: ${await response.text()}`);
    }
    return response;
  }
}
