import type { KubeObjectInterface } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { clusterNow } from './clock';
import { Failure, read } from './read';
import { openSocket } from './socket';

/** What is known of the objects at one path. */
export interface Followed {
  /** Null until the first list. */
  objects: KubeObjectInterface[] | null;
  /** Why there are no objects. */
  failure?: Failure;
  /** Since when the objects may be out of date. */
  lostAt?: number;
}

interface List {
  metadata: { resourceVersion: string };
  items: KubeObjectInterface[];
}

interface WatchEvent {
  type: string;
  object: KubeObjectInterface & { code?: number };
}

/** A connection that has died silently shows only when the next one fails, so none is kept for longer. */
const watchMilliseconds = 15_000;
/** The API server then ends a watch whose closing a proxy has not passed on. A hidden tab may sleep for half of it. */
const watchTimeoutSeconds = 120;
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
        await (this.version ? this.watch() : this.list());
      } catch (error) {
        const failure = error as Failure;
        this.version = '';
        const forbidden = failure.status === 403;
        this.publish(
          this.state.objects && !forbidden
            ? { ...this.state, lostAt: this.state.lostAt ?? clusterNow() }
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

  private async list(): Promise<void> {
    const list = await read<List>(this.cluster, this.path, { query: this.query });
    this.objects = new Map(list.items.map(it => [it.metadata.uid, it]));
    this.version = list.metadata.resourceVersion;
    this.publish({ objects: [...this.objects.values()], lostAt: this.state.lostAt });
  }

  private async watch(): Promise<void> {
    const query = new URLSearchParams({
      ...this.query,
      watch: '1',
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(watchTimeoutSeconds),
      resourceVersion: this.version,
    });
    const socket = openSocket<WatchEvent>(this.cluster, `${this.path}?${query}`, event =>
      this.apply(event)
    );
    const began = Date.now();
    const goesOn = (): boolean =>
      !this.stopped && this.version !== '' && Date.now() < began + watchMilliseconds;
    try {
      while (goesOn()) {
        await sleep(batchMilliseconds);
        const state = socket.state();
        const late = state === 'opening' && Date.now() > began + connectMilliseconds;
        if (this.version && (state === 'ended' || late)) {
          throw new Error('The watch has ended');
        }
        if (state === 'open' && (this.changed || this.state.lostAt)) {
          this.changed = false;
          this.publish({ objects: [...this.objects.values()] });
        }
      }
    } finally {
      socket.close();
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
