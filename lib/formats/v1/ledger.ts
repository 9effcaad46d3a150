/** Deflated MessagePack, which unlike JSON keeps every float of a device's history. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { decode, encode } from '@msgpack/msgpack';
import * as z from 'zod';
import {
  checkLengths,
  float,
  number,
  numberColumn,
  scoreColumn,
  text,
  textColumn,
  textOrNull,
  textOrNullColumn,
  value,
} from '../fields.js';
import type { Codec } from '../format.js';

/** A score is stored as a whole number of thousandths. */
const SCORE_STEPS = 1000;

const history = z.object({
  basis: float.default(0),
  time: float.nullable().default(null),
  interval: float.default(0),
  track: numberColumn.default(() => []),
  levels: z.tuple([float, float, float]).default(() => [0, 0, 0] as [number, number, number]),
  runs: z.array(z.tuple([text, value, number])).default(() => []),
});

const state = z.object({
  history: history.nullable().default(null),
  accepted: number.default(0),
  rejected: number.default(0),
  invalid: number.default(0),
  run: number.default(0),
  lastReason: textOrNull.default(null),
  lastSeen: number.default(0),
});

const outcome = z.tuple([z.enum(['accepted', 'rejected', 'invalid']), textOrNull, textOrNull]);

/** Entries by column, about ten bytes each once deflated. */
const columns = z.tuple([
  number, // The first entry's time.
  numberColumn, // Each entry's time less that of the one before.
  numberColumn, // Fingerprints.
  textColumn, // Sources.
  numberColumn, // Positions in the sources.
  z.array(outcome), // Verdicts, each with its partition and reason.
  scoreColumn,
  textOrNullColumn, // Details.
  numberColumn, // Refusals in a row before each entry.
]);

const head = z.tuple([columns, z.tuple([state, z.tuple([number, number]).nullable()])]);
const page = z.tuple([columns, z.null()]);

type VerdictV1 = { score: number | null } & (
  | { verdict: 'accepted'; partition: string; reason: string | null; detail: string | null }
  | { verdict: 'rejected' | 'invalid'; partition: null; reason: string; detail: string }
);

interface EntryV1 {
  time: number;
  fingerprint: number;
  source: string;
  index: number;
  verdict: VerdictV1;
  refusedBefore: number;
}

interface HeadV1 {
  state: z.infer<typeof state>;
  entries: readonly EntryV1[];
  pages: { latest: number; span: number } | null;
}

export const ledgerHeadV1: Codec<HeadV1, Uint8Array> = {
  read(bytes) {
    const [entries, [device, pages]] = head.parse(inflate(bytes));
    return {
      state: device,
      entries: fromColumns(entries),
      pages: pages && { latest: pages[0], span: pages[1] },
    };
  },
  write: ({ state: device, entries, pages }) =>
    deflate([toColumns(entries), [device, pages && [pages.latest, pages.span]]]),
};

export const ledgerPageV1: Codec<readonly EntryV1[], Uint8Array> = {
  read: (bytes) => fromColumns(page.parse(inflate(bytes))[0]),
  write: (entries) => deflate([toColumns(entries), null]),
};

function toColumns(entries: readonly EntryV1[]): z.infer<typeof columns> {
  const start = entries[0]?.time ?? 0;
  return [
    start,
    entries.map(({ time }, i) => time - (entries[i - 1]?.time ?? start)),
    entries.map(({ fingerprint }) => fingerprint),
    entries.map(({ source }) => source),
    entries.map(({ index }) => index),
    entries.map(({ verdict: { verdict, partition, reason } }) => [verdict, partition, reason]),
    entries.map(({ verdict: { score } }) => score && Math.round(score * SCORE_STEPS)),
    entries.map(({ verdict }) => verdict.detail),
    entries.map(({ refusedBefore }) => refusedBefore),
  ];
}

function fromColumns([start, ...cells]: z.infer<typeof columns>): EntryV1[] {
  const [steps, fingerprints, sources, indexes, outcomes, scores, details, refusals] = cells;
  checkLengths(steps.length, cells);
  let time = start;
  return steps.map((step, i) => {
    const [verdict, partition, reason] = outcomes[i];
    const score = scores[i] && scores[i] / SCORE_STEPS;
    return {
      time: (time += step),
      fingerprint: fingerprints[i],
      source: sources[i],
      index: indexes[i],
      verdict: { verdict, partition, score, reason, detail: details[i] } as VerdictV1,
      refusedBefore: refusals[i],
    };
  });
}

function deflate(stored: unknown): Uint8Array {
  return deflateRawSync(encode(stored, { ignoreUndefined: true }));
}

function inflate(bytes: unknown): unknown {
  return decode(inflateRawSync(bytes as Uint8Array));
}
