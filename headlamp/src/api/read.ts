import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';
import { noteClusterTime } from './clock';

export interface Failure {
  status?: number;
  message: string;
  /** Set if Headlamp's server answered from its cache, which keeps a reply for ten minutes. */
  cached?: boolean;
}

interface Options {
  query?: Record<string, string>;
  accept?: string;
}

/** GETs what the API server says now, or throws a Failure. */
export async function read<T>(
  cluster: string | null,
  path: string,
  { query, accept = 'application/json' }: Options = {}
): Promise<T> {
  // Headlamp with --cache-enabled passes on a request that has a query. Its older versions do not.
  // The API server indents its JSON for a browser unless told not to, which doubles its size.
  const search = new URLSearchParams({ ...query, pretty: 'false' });
  const askedAt = Date.now();
  const reply: Response = await ApiProxy.request(`${path}?${search}`, {
    cluster,
    isJSON: false,
    cache: 'no-store',
    headers: { Accept: accept },
  });
  if (reply.headers.has('X-Headlamp-Cache')) {
    throw Object.assign(new Error('Headlamp answered from its cache.'), { cached: true });
  }
  noteClusterTime(reply.headers.get('Date'), askedAt);
  return reply.json();
}
