import { mergeSorted, range } from '../collections.js';
import { MAX_BLOCK_SPAN, type Block } from '../domain/block.js';
import { pack, unpack } from '../formats/encodings.js';
import { blockFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import type { Blocks } from '../storage/interfaces.js';
import { KEY_END, shardOf, SHARDS, timeKey } from '../storage/keys.js';
import { HOUR, MINUTE } from '../time.js';
import { expiry, hasExpired, type DataItem } from './items.js';
import type { Key, Table } from './table.js';

/**
 * A block is keyed by its first time, so a query for a range must also look back by a block's
 * span. Blocks are filed by span to keep that look-back in proportion to the data.
 */
const SPANS = [MINUTE, HOUR, MAX_BLOCK_SPAN];

/** A query has a page of every partition key in memory at once. This many blocks are shared out. */
const BLOCKS_PER_SPAN = 20_000;

export interface BlockQuery {
  readonly partitions: readonly string[];
  readonly device?: string;
  readonly from?: number;
  readonly to?: number;
}

export class ReadingsTable implements Blocks {
  /** @param retentionDays Undefined keeps readings for ever. */
  constructor(
    private readonly table: Table,
    private readonly retentionDays: number | undefined,
  ) {}

  put(blocks: readonly Block[]): Promise<void> {
    return this.table.putMany(
      blocks.map((block) => ({
        ...blockKey(block, block.readings, block.ordinal),
        count: block.readings.length,
        ...pack(blockFormat, block),
        ...expiry(block.receivedAt, this.retentionDays),
      })),
    );
  }

  async get(keys: readonly Key[]): Promise<Block[]> {
    const items = await this.table.getMany<DataItem>(keys);
    return items.filter((item) => !hasExpired(item)).map((item) => unpack(blockFormat, item));
  }

  /** Every block that may hold a reading of the range, in the order of their first times. */
  query(query: BlockQuery): AsyncGenerator<Block> {
    const { partitions, device } = query;
    const shards = device === undefined ? range(SHARDS) : [shardOf(device)];
    const keys = partitions.flatMap((partition) => shards.map((shard) => `${partition}#${shard}`));
    const pageSize = Math.ceil(BLOCKS_PER_SPAN / keys.length);
    return mergeSorted(
      keys.flatMap((pk) => SPANS.map((_, span) => this.querySpan(query, pk, span, pageSize))),
      (a, b) => a.readings[0].time < b.readings[0].time,
    );
  }

  private async *querySpan(
    { device, from = -Infinity, to = Infinity }: BlockQuery,
    pk: string,
    span: number,
    pageSize: number,
  ): AsyncGenerator<Block> {
    const between = [
      `${span}#${timeKey(from - SPANS[span])}`,
      `${span}#${timeKey(to)}${KEY_END}`,
    ] as const;
    for await (const item of this.table.query<DataItem>({ pk, between, pageSize })) {
      if (hasExpired(item)) continue;
      const block = unpack(blockFormat, item);
      if (device === undefined || block.device === device) yield block;
    }
  }
}

/**
 * A block's key follows from its contents, so writing it again replaces it with itself. The sort key
 * starts with the index of its span in `SPANS` and its first time, which is what a query asks for.
 * The rest only tells blocks apart.
 */
export function blockKey(
  { source, partition, device }: Pick<Block, 'source' | 'partition' | 'device'>,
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
