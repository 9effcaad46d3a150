import { measure, type LabelledStream, type Trial } from './measure.js';

/** Each bound that a case may have: under which setting it holds, on which share, and from which side. */
const BOUNDS = {
  lost: { enforce: 'value', share: 'lost', side: 'at most' },
  calledDrifting: { enforce: 'value', share: 'calledDrifting', side: 'at most' },
  caught: { enforce: 'value', share: 'caught', side: 'at least' },
  marked: { enforce: 'value', share: 'marked', side: 'at least' },
  lostByReading: { enforce: 'reading', share: 'lost', side: 'at most' },
  caughtByReading: { enforce: 'reading', share: 'caught', side: 'at least' },
} as const;

export type Bounds = { readonly [Name in keyof typeof BOUNDS]?: number };

export interface BoundResult {
  readonly name: string;
  readonly met: boolean;
  /** Such as "lost 0.31%, at most 0.2%". */
  readonly text: string;
}

/** Replays a stream once under each setting of `enforce` that has a bound. */
export function checkBounds(stream: LabelledStream, bounds: Bounds): BoundResult[] {
  const measured: Partial<Record<Trial['enforce'], ReturnType<typeof measure>>> = {};
  const percent = (share: number) => `${Number((100 * share).toFixed(3))}%`;
  return Object.entries(BOUNDS).flatMap(([name, { enforce, share, side }]) => {
    const bound = bounds[name as keyof Bounds];
    if (bound === undefined) return [];
    const actual = (measured[enforce] ??= measure(stream, { enforce }))[share];
    const met = side === 'at most' ? actual <= bound : actual >= bound;
    return { name, met, text: `${name} ${percent(actual)}, ${side} ${percent(bound)}` };
  });
}

export const misses = (results: BoundResult[]) =>
  results.filter(({ met }) => !met).map(({ text }) => text);
