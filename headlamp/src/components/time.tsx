import { Utils } from '@kinvolk/headlamp-plugin/lib';
import { ReactElement, useEffect, useState } from 'react';
import { clusterNow } from '../api/clock';
import { useLostAt } from '../api/followers';
import { formatSpan } from '../model/format';

/** The time, to the second. It stands still while the page is not live. */
export function useNow(): number {
  const [now, setNow] = useState(clusterNow);
  useEffect(() => {
    // On the second, so that all the clocks of a page move together.
    const timer = setTimeout(() => setNow(clusterNow()), 1001 - (clusterNow() % 1000));
    return () => clearTimeout(timer);
  }, [now]);
  return useLostAt() ?? now;
}

interface Props {
  time: number;
  /** Is given the milliseconds since the time, which are negative before it. */
  children: (elapsed: number) => string;
}

/** Words about a time that follow the clock, with the time itself as a tooltip. */
export function Ticking({ time, children }: Props): ReactElement {
  return (
    <span title={Utils.localeDate(time)} style={{ whiteSpace: 'nowrap' }}>
      {children(useNow() - time)}
    </span>
  );
}

/** Headlamp's own goes by the browser's clock. */
export function Age({ time }: { time?: number }): ReactElement | null {
  return time === undefined ? null : <Ticking time={time}>{formatSpan}</Ticking>;
}
