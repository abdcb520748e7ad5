// The cluster's time. Sluice goes by that, and the browser's own clock may be wrong.
import { timeOf } from '../model/common';

/** The API server gives its time in whole seconds. */
const precision = 1000;

let ahead = 0;

export function clusterNow(): number {
  return Date.now() + ahead;
}

/** Takes the time in a reply that has just come. It corrects the clock no more than that proves. */
export function noteClusterTime(stamp: unknown, askedAt: number): void {
  const time = timeOf(stamp);
  if (time !== undefined) {
    const least = time - Date.now();
    const most = time + precision - askedAt;
    ahead = Math.min(Math.max(ahead, least), most);
  }
}
