import { groupBy, mergeSorted, range } from '../collections.js';
import { amended } from '../domain/amendment.js';
import { MAX_BLOCK_SPAN, timesOf, type Block, type BlockTimes } from '../domain/block.js';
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
const BLOCKS_PER_SPAN = 2000;
/** With smaller pages, a stack of many partitions would spend its time on round trips. */
const MIN_PAGE_BLOCKS = 25;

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
        ...keyOf(block),
        count: block.amends ? 0 : block.readings.length,
        ...pack(blockFormat, block),
        ...expiry(block.receivedAt, this.retentionDays),
      })),
    );
  }

  /** The blocks that exist, with their released values in them. */
  async get(keys: readonly Key[]): Promise<Block[]> {
    const blocks = await this.read(keys);
    const amendments = await this.read(blocks.flatMap(possibleAmendments));
    const byBlock = groupBy(amendments, blockId);
    return blocks.map((block) => (byBlock.get(blockId(block)) ?? []).reduce(amended, block));
  }

  /** Deletes a device's blocks and amendments, expired ones too. @returns How many readings they held. */
  async erase(partitions: readonly string[], device: string): Promise<number> {
    let readings = 0;
    for (const partition of partitions) {
      const items = this.table.query<DataItem>({ pk: `${partition}#${shardOf(device)}` });
      await this.table.deleteWhere(items, (item) => {
        const block = item.sk.includes(`#${shortHash(device)}#`) && unpack(blockFormat, item);
        if (!block || block.device !== device) return false;
        if (!block.amends) readings += block.readings.length;
        return true;
      });
    }
    return readings;
  }

  private async read(keys: readonly Key[]): Promise<Block[]> {
    const items = await this.table.getMany<DataItem>(keys);
    return items.filter((item) => !hasExpired(item)).map((item) => unpack(blockFormat, item));
  }

  /** Every block that may hold a reading of the range, in the order of their first times. */
  query(query: BlockQuery): AsyncGenerator<Block> {
    const { partitions, device } = query;
    const shards = device === undefined ? range(SHARDS) : [shardOf(device)];
    const keys = partitions.flatMap((partition) => shards.map((shard) => `${partition}#${shard}`));
    const pageSize = Math.max(Math.ceil(BLOCKS_PER_SPAN / keys.length), MIN_PAGE_BLOCKS);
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
    // A block's amendments follow it directly. One that has overtaken its block is passed over.
    let block: Block | undefined;
    for await (const item of this.table.query<DataItem>({ pk, between, pageSize })) {
      if (hasExpired(item) || (device !== undefined && !item.sk.includes(shortHash(device))))
        continue;
      const next = unpack(blockFormat, item);
      if (device !== undefined && next.device !== device) continue;
      if (!next.amends) {
        if (block) yield block;
        block = next;
      } else if (block && blockId(block) === blockId(next)) {
        block = amended(block, next);
      }
    }
    if (block) yield block;
  }
}

/**
 * A block's key follows from its contents, so writing it again replaces it with itself. The sort key
 * starts with the index of its span in `SPANS` and its first time, which is what a query asks for.
 * The rest only tells blocks apart.
 */
export function blockKey(
  {
    source,
    partition,
    device,
    ordinal,
  }: Pick<Block, 'source' | 'partition' | 'device' | 'ordinal'>,
  [first, last]: BlockTimes,
): Key {
  const span = SPANS.findIndex((limit) => last - first <= limit);
  return {
    pk: `${partition}#${shardOf(device ?? source)}`,
    sk: `${span}#${timeKey(first)}#${source}#${shortHash(device ?? '')}#${ordinal}`,
  };
}

function amendmentKey({ pk, sk }: Key, row: number, variable: string): Key {
  return { pk, sk: `${sk}#${row}#${shortHash(variable)}` };
}

function keyOf(block: Block): Key {
  const { amends, readings, variables } = block;
  if (!amends) return blockKey(block, timesOf(readings));
  return amendmentKey(blockKey(block, amends.times), amends.row, variables[0]);
}

/** The same for a block and its amendments. */
function blockId({ source, partition, device, ordinal }: Block): string {
  return JSON.stringify([source, partition, device, ordinal]);
}

/** The keys that a block's withheld values are stored under, once they are released. */
function possibleAmendments(block: Block): Key[] {
  const key = keyOf(block);
  return block.readings.flatMap(({ marks = [] }, row) =>
    marks
      .filter(({ withheld }) => withheld)
      .map(({ variable }) => amendmentKey(key, row, variable)),
  );
}
