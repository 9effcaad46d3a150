import type { Trial } from '../../support/cases/measure.js';

export interface Report {
  /** A table of the results. */
  readonly text: string;
  /** The few figures that sum them up, by name. */
  readonly headline: Readonly<Record<string, string>>;
}

/** A set of data that has been read, and can be replayed under any trial. */
export type Benchmark = (trial: Trial) => Report;

export const percent = (share: number) => `${(100 * share).toFixed(2)}%`;
