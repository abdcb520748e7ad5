import { useState } from 'react';
import { useLocation } from 'react-router-dom';

const kept = new Map<string, unknown>();

/** State that is still there on coming back to a page. With no name it goes with its component. */
export function useKept<T>(name: string | undefined, initial: T): [T, (value: T) => void] {
  const { pathname } = useLocation();
  const [own, setOwn] = useState(initial);
  if (name === undefined) {
    return [own, setOwn];
  }
  const key = `${pathname} ${name}`;
  function keep(value: T): void {
    kept.set(key, value);
    setOwn(value);
  }
  return [(kept.get(key) as T | undefined) ?? initial, keep];
}
