export interface Reason {
  /** A gate's name, or one of override, rampUp, policy and admission. */
  gate?: string;
  text: string;
}

export interface Explanation {
  reasons: Reason[];
  /** What happens next. */
  next: string;
}

const ownNames = ['override', 'rampUp', 'policy', 'admission'];
// The endings are those of internal/decide. The first group is greedy, as a reason may quote one.
const shape =
  /^(.*)\. ((?:It starts when this clears|It waits until the Job|Parked until this|Backing off \(attempt).*)$/s;

/**
 * Takes apart Sluice's "gate: reason; gate: reason. What happens next". Any other message gives
 * undefined. With the policy's gate names, a reason that only looks like two is kept whole.
 */
export function parseMessage(message: string, gates?: string[]): Explanation | undefined {
  const [, listed, next] = shape.exec(message) ?? [];
  if (!next) {
    return undefined;
  }
  const reasons: Reason[] = [];
  for (const part of listed.split('; ')) {
    const [, gate, text] = /^([a-z0-9-]+|rampUp): (.*)$/s.exec(part) ?? [];
    const last = reasons.at(-1);
    if (gate && (!last || !gates || [...gates, ...ownNames].includes(gate))) {
      reasons.push({ gate, text });
    } else if (last) {
      last.text += `; ${part}`;
    } else {
      reasons.push({ text: part });
    }
  }
  return { reasons, next };
}
