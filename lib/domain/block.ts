import { cut, groupBy } from '../collections.js';
import type { Config } from '../config/config.js';
import { shortHash } from '../hash.js';
import { DAY } from '../time.js';
import type { Accepted, Reading, Value } from './reading.js';

/** Keeps a block of the widest readings within one item and one queue message. */
const MAX_BLOCK_READINGS = 100;

/** The longest time between a block's first and last readings, in milliseconds. */
export const MAX_BLOCK_SPAN = 30 * DAY;

/** The accepted readings that one publication brought from one device for one partition. */
export interface Block {
  /** Names the publication, or the quarantine entry that was released. */
  readonly source: string;
  readonly partition: string;
  readonly device: string | null;
  /** Counts from 0 where those readings make several blocks. */
  readonly ordinal: number;
  readonly receivedAt: number;
  /** A block names its own variables, so it stays readable when the configuration changes. */
  readonly variables: readonly string[];
  /** In time order. */
  readonly readings: readonly BlockReading[];
}

export interface BlockReading {
  /** By the device's clock, or the receive time where it sent none. */
  readonly time: number;
  readonly id?: string;
  readonly score: number | null;
  /** In observe-only mode, why the reading would have been rejected. */
  readonly flag?: { readonly reason: string; readonly detail: string };
  /** One for each of the block's `variables`. */
  readonly values: readonly Value[];
}

/** An accepted reading as users get it back. */
export interface StoredReading {
  /** Unique to the reading, and the same however often it is delivered. */
  readonly key: string;
  readonly partition: string;
  readonly device: string | null;
  /** In milliseconds since 1970: by the device's clock, or the receive time where it sent none. */
  readonly time: number;
  /** The sender's own id, where it gave one. */
  readonly id?: string;
  readonly score: number | null;
  /** In observe-only mode, why the reading would have been rejected; otherwise null. */
  readonly flag: string | null;
  readonly values: Record<string, Value>;
}

export interface AcceptedReading {
  readonly reading: Reading;
  readonly time: number;
  readonly verdict: Accepted;
}

/** Packs what one source brought. The same readings and verdicts always give the same blocks. */
export function blocksOf(
  config: Pick<Config, 'variables'>,
  origin: Pick<Block, 'source' | 'receivedAt'>,
  accepted: readonly AcceptedReading[],
): Block[] {
  const variables = config.variables.map(({ name }) => name);
  const groups = groupBy(accepted, (a) => JSON.stringify([a.verdict.partition, a.reading.device]));
  return [...groups.values()].flatMap((group) =>
    cutBlocks(group).map((run, ordinal) => ({
      ...origin,
      partition: run[0].verdict.partition,
      device: run[0].reading.device,
      ordinal,
      variables,
      readings: run.map(toBlockReading),
    })),
  );
}

/** Sorts readings by time, and cuts them into runs that each fit a block. */
export function cutBlocks<T extends { readonly time: number }>(readings: readonly T[]): T[][] {
  return cut(
    readings.toSorted((a, b) => a.time - b.time),
    (run, { time }) => run.length < MAX_BLOCK_READINGS && time - run[0].time <= MAX_BLOCK_SPAN,
  );
}

function toBlockReading({ reading, time, verdict }: AcceptedReading): BlockReading {
  const { score, reason, detail } = verdict;
  const flag = reason === null ? undefined : { reason, detail: detail ?? '' };
  return { time, id: reading.id, score, flag, values: reading.values };
}

export function readingsOf(block: Block): StoredReading[] {
  const { source, partition, device, ordinal, variables } = block;
  const origin = `${source}.${shortHash(JSON.stringify([partition, device, ordinal]), 8)}`;
  return block.readings.map(({ time, id, score, flag, values }, row) => ({
    key: `${origin}.${row}`,
    partition,
    device,
    time,
    ...(id !== undefined && { id }),
    score,
    flag: flag ? `${flag.reason}: ${flag.detail}` : null,
    values: Object.fromEntries(variables.map((name, i) => [name, values[i]])),
  }));
}
