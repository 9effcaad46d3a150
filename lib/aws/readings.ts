import { cut, mergeSorted, range } from '../collections.js';
import { shortHash } from '../hash.js';
import type { Value } from '../domain/reading.js';
import { DAY, HOUR, MINUTE } from '../time.js';
import {
  expiry,
  hasExpired,
  KEY_END,
  packJson,
  shardOf,
  SHARDS,
  timeKey,
  unpackJson,
} from './format.js';
import type { Block, BlockReading } from './messages.js';
import type { Stack } from './stack.js';
import type { Key } from './table.js';

/**
 * A block is keyed by its first time, so a query for a range must also look back by a block's
 * span. Blocks are filed by span to keep that look-back in proportion to the data.
 */
const SPANS = [MINUTE, HOUR, 30 * DAY];

/** Keeps a block of the widest readings within one item and one queue message. */
const BLOCK_READINGS = 100;

interface BlockItem extends Key {
  readonly count: number;
  readonly data: Uint8Array;
  readonly expires?: number;
}

/** A block by column, which deflates to about half the size of its rows. */
interface Columns extends Omit<Block, 'readings'> {
  readonly times: number[];
  readonly scores: (number | null)[];
  readonly values: Value[][];
  readonly ids?: (string | null)[];
  readonly flags?: (BlockReading['flag'] | null)[];
}

type Origin = Pick<Block, 'source' | 'partition' | 'device'>;

/** Sorts readings of one origin by time and cuts them to the size of blocks. */
export function cutBlocks<T extends { readonly time: number }>(readings: readonly T[]): T[][] {
  return cut(
    readings.toSorted((a, b) => a.time - b.time),
    (run, { time }) => run.length < BLOCK_READINGS && time - run[0].time <= SPANS[SPANS.length - 1],
  );
}

/** The key of the `ordinal`th cut of an origin. Writing a block again replaces it with itself. */
export function blockKey(
  { source, partition, device }: Origin,
  readings: readonly { readonly time: number }[],
  ordinal: number,
): Key {
  const first = readings[0].time;
  const span = SPANS.findIndex((limit) => readings[readings.length - 1].time - first <= limit);
  return {
    pk: `${partition}#${shardOf(device ?? source)}`,
    sk: `${span}#${timeKey(first)}#${source}#${shortHash(device ?? '')}#${ordinal}`,
  };
}

export function putBlocks({ tables, config }: Stack, blocks: readonly Block[]): Promise<void> {
  return tables.readings.putMany<BlockItem>(
    blocks.map((block) => ({
      ...blockKey(block, block.readings, block.ordinal),
      count: block.readings.length,
      data: packJson(toColumns(block)),
      ...expiry(block.receivedAt, config.retention.readingsDays),
    })),
  );
}

export async function getBlocks({ tables }: Stack, keys: readonly Key[]): Promise<Block[]> {
  const items = await tables.readings.getMany<BlockItem>(keys);
  return items.filter((item) => !hasExpired(item)).map(fromItem);
}

export interface BlockQuery {
  readonly partitions: readonly string[];
  readonly device?: string;
  readonly from?: number;
  readonly to?: number;
}

/** Every block that may hold a reading of the range, in the order of their first times. */
export function queryBlocks({ tables }: Stack, query: BlockQuery): AsyncGenerator<Block> {
  const { partitions, device, from = -Infinity, to = Infinity } = query;
  const shards = device === undefined ? range(SHARDS) : [shardOf(device)];
  const keys = partitions.flatMap((partition) => shards.map((shard) => `${partition}#${shard}`));
  // A page of every lane is in memory at once.
  const pageSize = Math.ceil(20_000 / keys.length);

  async function* lane(pk: string, span: number): AsyncGenerator<Block> {
    const between = [
      `${span}#${timeKey(from - SPANS[span])}`,
      `${span}#${timeKey(to)}${KEY_END}`,
    ] as const;
    for await (const item of tables.readings.query<BlockItem>({ pk, between, pageSize })) {
      if (hasExpired(item)) continue;
      const block = fromItem(item);
      if (device === undefined || block.device === device) yield block;
    }
  }
  return mergeSorted(
    keys.flatMap((pk) => SPANS.map((_, span) => lane(pk, span))),
    (a, b) => a.readings[0].time < b.readings[0].time,
  );
}

function toColumns({ readings, ...block }: Block): Columns {
  return {
    ...block,
    times: readings.map(({ time }) => time),
    scores: readings.map(({ score }) => score),
    values: block.variables.map((_, i) => readings.map(({ values }) => values[i])),
    ...(readings.some(({ id }) => id) && { ids: readings.map(({ id }) => id ?? null) }),
    ...(readings.some(({ flag }) => flag) && { flags: readings.map(({ flag }) => flag ?? null) }),
  };
}

function fromItem({ data }: BlockItem): Block {
  const { times, scores, values, ids, flags, ...block } = unpackJson<Columns>(data);
  const readings = times.map((time, row) => ({
    time,
    id: ids?.[row] ?? undefined,
    score: scores[row],
    flag: flags?.[row] ?? undefined,
    values: values.map((column) => column[row]),
  }));
  return { ...block, readings };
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
