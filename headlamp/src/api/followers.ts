import { useEffect, useMemo, useSyncExternalStore } from 'react';
import { Followed, Follower } from './follow';

export interface Target {
  cluster: string;
  path: string;
  query?: Record<string, string>;
}

/** The next page often wants the same objects. */
const lingerMilliseconds = 1000;
const notYet: Followed = { objects: null };

const shared = new Map<string, { follower: Follower; users: number }>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function notify(): void {
  listeners.forEach(listener => listener());
}

function share(target: Target): () => void {
  const key = JSON.stringify(target);
  const entry = shared.get(key) ?? {
    follower: new Follower(target.cluster, target.path, target.query ?? {}, notify),
    users: 0,
  };
  shared.set(key, entry);
  entry.users++;
  return () =>
    setTimeout(() => {
      if (--entry.users === 0) {
        entry.follower.stop();
        shared.delete(key);
        notify();
      }
    }, lingerMilliseconds);
}

/** Follows each target, with one connection for all the components that want it. */
export function useFollowed(targets: Target[]): Followed[] {
  const key = JSON.stringify(targets);
  useEffect(() => {
    const releases = (JSON.parse(key) as Target[]).map(share);
    return () => releases.forEach(release => release());
  }, [key]);
  const read = useMemo(() => {
    const keys = (JSON.parse(key) as Target[]).map(target => JSON.stringify(target));
    let last: Followed[] = [];
    // React wants the same array for as long as nothing has changed.
    return () => {
      const states = keys.map(each => shared.get(each)?.follower.state ?? notYet);
      return (last = states.every((state, i) => state === last[i]) ? last : states);
    };
  }, [key]);
  return useSyncExternalStore(subscribe, read);
}

/** Since when anything on the page may be out of date, as its watch has ended. */
export function useLostAt(): number | undefined {
  return useSyncExternalStore(subscribe, () => {
    const times = [...shared.values()].flatMap(({ follower }) => follower.state.lostAt ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  });
}
