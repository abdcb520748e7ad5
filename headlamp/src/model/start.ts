import { Start } from './decision';
import { formatAge, formatStamp } from './format';
import type { Workload } from './Workload';

type Translate = (words: string, values: Record<string, string>) => string;

export interface StartWords {
  starts: string[];
  asOf?: string;
}

/** What `sluice explain` has under "Starts:" and "As of:": see cmd/sluice/internal/inspect. */
export function startWords(workload: Workload, now: number, t: Translate): StartWords {
  const decision = workload.holdingDecision;
  if (!decision) {
    return { starts: [] };
  }
  const { start, at } = decision;
  const starts = linesOf(start, now, t);
  if (at === undefined) {
    return { starts };
  }
  const ago = { time: formatStamp(at), span: formatAge(now - at) };
  return { starts, asOf: t('{{time}}, which was {{span}} ago.', ago) };
}

function linesOf(start: Start, now: number, t: Translate): string[] {
  const { notBefore = 0, roomFreeBy = 0, smaller } = start;
  const ahead = (time: number): Record<string, string> => ({
    time: formatStamp(time),
    span: formatAge(time - now),
  });
  const lines: string[] = [];
  if (notBefore > now) {
    lines.push(t('Not before {{time}}, which is in {{span}}.', ahead(notBefore)));
  }
  if (roomFreeBy > now) {
    lines.push(
      t(
        'The jobs that have its room end by {{time}}, which is in {{span}}. Others may get that room first.',
        ahead(roomFreeBy)
      )
    );
  }
  if (smaller.length > 0) {
    const sizes = smaller.reduce((one, other) => t('{{one}}, or with {{other}}', { one, other }));
    lines.push(t('It would be allowed with {{sizes}}.', { sizes }));
  }
  return lines;
}
