import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';
import type { KubeObjectInterface } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';

export interface Failure {
  status?: number;
  message: string;
}

/** What is known of the objects at one path. */
export interface Followed {
  /** Null until the first list. */
  objects: KubeObjectInterface[] | null;
  /** Why there are no objects. */
  failure?: Failure;
  /** Since when the objects may be out of date. */
  lostAt?: number;
}

interface WatchEvent {
  type: string;
  object: KubeObjectInterface & { code?: number };
}

/** A connection that has died silently shows only when the next one fails, so none is kept for longer. */
const watchMilliseconds = 15_000;
const connectMilliseconds = 5000;
const retryMilliseconds = 2000;
const forbiddenMilliseconds = 15_000;
/** A burst of changes is drawn once. */
const batchMilliseconds = 250;

/** Lists and watches. Headlamp's own hooks neither reopen a watch nor tell when one has ended. */
export class Follower {
  state: Followed = { objects: null };
  private objects = new Map<string, KubeObjectInterface>();
  private version = '';
  private changed = false;
  private stopped = false;

  constructor(
    private readonly cluster: string,
    private readonly path: string,
    private readonly query: Record<string, string>,
    private readonly notify: () => void
  ) {
    this.run();
  }

  stop(): void {
    this.stopped = true;
  }

  private async run(): Promise<void> {
    while (!this.stopped) {
      try {
        if (!this.version) {
          await this.list();
        }
        await this.watch();
      } catch (error) {
        const failure = error as Failure;
        this.version = '';
        const forbidden = failure.status === 403;
        this.publish(
          this.state.objects && !forbidden
            ? { ...this.state, lostAt: this.state.lostAt ?? Date.now() }
            : { objects: null, failure }
        );
        await sleep(forbidden ? forbiddenMilliseconds : retryMilliseconds);
      }
    }
  }

  private publish(state: Followed): void {
    this.state = state;
    this.notify();
  }

  private url(more: Record<string, string>): string {
    return `${this.path}?${new URLSearchParams({ ...this.query, ...more })}`;
  }

  private async list(): Promise<void> {
    const list = await ApiProxy.request(this.url({}), { cluster: this.cluster });
    this.objects = new Map(list.items.map((it: KubeObjectInterface) => [it.metadata.uid, it]));
    this.version = list.metadata.resourceVersion;
    this.publish({ objects: [...this.objects.values()], lostAt: this.state.lostAt });
  }

  private async watch(): Promise<void> {
    let ended = false;
    const stream = ApiProxy.stream<WatchEvent>(
      this.url({ watch: '1', allowWatchBookmarks: 'true', resourceVersion: this.version }),
      event => this.apply(event),
      { cluster: this.cluster, isJson: true, failCb: () => (ended = true) }
    );
    try {
      const began = Date.now();
      while (!this.stopped && this.version && Date.now() < began + watchMilliseconds) {
        await sleep(batchMilliseconds);
        const open = stream.getSocket()?.readyState === WebSocket.OPEN;
        if (this.version && (ended || (!open && Date.now() > began + connectMilliseconds))) {
          throw new Error('The watch has ended');
        }
        if (open && (this.changed || this.state.lostAt)) {
          this.changed = false;
          this.publish({ objects: [...this.objects.values()] });
        }
      }
    } finally {
      stream.cancel();
    }
  }

  private apply({ type, object }: WatchEvent): void {
    // After an error, such as a version that is too old, only a new list will do.
    this.version = type === 'ERROR' ? '' : object.metadata.resourceVersion ?? '';
    if (type === 'DELETED') {
      this.objects.delete(object.metadata.uid);
    } else if (type === 'ADDED' || type === 'MODIFIED') {
      this.objects.set(object.metadata.uid, object);
    }
    this.changed ||= type !== 'BOOKMARK';
  }
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise(resolve => setTimeout(resolve, milliseconds));
}
