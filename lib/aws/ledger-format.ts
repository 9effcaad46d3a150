import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { decode, encode } from '@msgpack/msgpack';
import type { Verdict } from '../domain/reading.js';

/** The recorded verdict on one reading. */
export interface LedgerEntry {
  readonly time: number;
  /** The same for every copy of the reading that a device sends. */
  readonly print: number;
  /** The publication that brought it first, and its place there. */
  readonly source: string;
  readonly index: number;
  readonly verdict: Verdict;
  /** How many of the device's readings had been refused in a row before this one. */
  readonly run: number;
}

const SCORE_STEPS = 1000;

/** The verdict as the ledger gives it back, which is the one to act on. */
export function recordable({ verdict, partition, score, reason, detail }: Verdict): Verdict {
  const rounded = score === null ? null : Math.round(score * SCORE_STEPS) / SCORE_STEPS;
  return { verdict, partition, score: rounded, reason, detail } as Verdict;
}

type Kind = [verdict: string, partition: string | null, reason: string | null];

/** Entries by column, about ten bytes each once deflated. */
type Columns = [
  start: number,
  steps: number[],
  prints: number[],
  sources: string[],
  indexes: number[],
  kinds: Kind[],
  scores: (number | null)[],
  details: (string | null)[],
  runs: number[],
];

/** Deflated MessagePack, which unlike JSON keeps every float of a device's history. */
export function packLedger(entries: readonly LedgerEntry[], rest: unknown = null): Uint8Array {
  const start = entries[0]?.time ?? 0;
  const columns: Columns = [
    start,
    entries.map(({ time }, i) => time - (entries[i - 1]?.time ?? start)),
    entries.map(({ print }) => print),
    entries.map(({ source }) => source),
    entries.map(({ index }) => index),
    entries.map(({ verdict: { verdict, partition, reason } }) => [verdict, partition, reason]),
    entries.map(({ verdict: { score } }) => score && Math.round(score * SCORE_STEPS)),
    entries.map(({ verdict }) => verdict.detail),
    entries.map(({ run }) => run),
  ];
  return deflateRawSync(encode([columns, rest], { ignoreUndefined: true }));
}

export function unpackLedger<T>(bytes: Uint8Array): { entries: LedgerEntry[]; rest: T } {
  const [columns, rest] = decode(inflateRawSync(bytes)) as [Columns, T];
  const [start, steps, prints, sources, indexes, kinds, scores, details, runs] = columns;
  let time = start;
  const entries = steps.map((step, i) => {
    const [verdict, partition, reason] = kinds[i];
    const score = scores[i] && scores[i] / SCORE_STEPS;
    return {
      time: (time += step),
      print: prints[i],
      source: sources[i],
      index: indexes[i],
      verdict: { verdict, partition, score, reason, detail: details[i] } as Verdict,
      run: runs[i],
    };
  });
  return { entries, rest };
}
