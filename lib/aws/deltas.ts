import { mergeSorted, range } from '../collections.js';
import { deltaFormat } from '../formats/index.js';
import { deltaId, shardOf, SHARDS, uniqueId, writerOf } from '../formats/keys.js';
import { halvesOf, type OverviewUpdate } from '../model/tally/overview.js';
import { RECORD_BYTES } from './items.js';
import type { Key, Table } from './table.js';

const PAGE_SIZE = 250;

/** Statistics that wait for the exchange. */
export interface PendingDelta {
  /** Starts with the time of writing. */
  readonly id: string;
  readonly bytes: number;
  /** An encoded `Delta`, for the model. */
  readonly learned?: Uint8Array;
  /** Decodes the part for the overview, if there is one. @throws DamagedRecordError */
  update(): OverviewUpdate | undefined;
}

interface DeltaItem extends Key {
  readonly v: number;
  /** An encoded `Delta`, for the model. */
  readonly learned?: Uint8Array;
  /** An encoded `OverviewUpdate`. */
  readonly news?: Uint8Array;
}

/** The items of the state table that wait for the exchange. */
export class DeltaTable {
  constructor(private readonly table: Table) {}

  /**
   * Writes one item, unless that would be too large.
   *
   * @param step A shard's step, whose delta counts once however often it is added.
   */
  async add(
    learned: readonly Uint8Array[],
    update: OverviewUpdate,
    step?: { shard: string; writtenAt: number },
  ): Promise<void> {
    const [first, ...more] = packInParts(update);
    const items = [
      ...(learned.length === 1 && learned[0].length + first.length < RECORD_BYTES
        ? [{ learned: learned[0], news: first }]
        : [{ news: first }, ...learned.map((part) => ({ learned: part }))]),
      ...more.map((news) => ({ news })),
    ];
    const { shard: writer = `by-${uniqueId()}`, writtenAt = Date.now() } = step ?? {};
    for (const [part, item] of items.entries()) {
      await this.table.put<DeltaItem>({
        ...item,
        v: deltaFormat.version,
        ...keyOf(deltaId(writtenAt, writer, part)),
      });
    }
  }

  /** In the order of their ids. Those that a newer release wrote are left out, for it to merge. */
  async *list(): AsyncGenerator<PendingDelta> {
    for await (const { sk, v, learned, news: packed } of this.items(PAGE_SIZE)) {
      if (deltaFormat.isNewer(v)) continue;
      yield {
        id: sk,
        bytes: (learned?.length ?? 0) + (packed?.length ?? 0),
        learned,
        update: () => packed && deltaFormat.read(v, packed),
      };
    }
  }

  async isEmpty(): Promise<boolean> {
    return (await this.items(1).next()).done === true;
  }

  remove(ids: readonly string[]): Promise<void> {
    return this.table.deleteMany(ids.map(keyOf));
  }

  private items(pageSize: number): AsyncGenerator<DeltaItem> {
    const lists = range(SHARDS).map((n) =>
      this.table.query<DeltaItem>({ pk: `delta#${n}`, pageSize }),
    );
    return mergeSorted(lists, (a, b) => a.sk < b.sk);
  }
}

/** One writer's share a partition key, so that whoever sees one of them sees all before it. */
function keyOf(id: string): Key {
  return { pk: `delta#${shardOf(writerOf(id))}`, sk: id };
}

function packInParts(update: OverviewUpdate): Uint8Array[] {
  const packed = deltaFormat.write(update);
  const halves = packed.length > RECORD_BYTES && halvesOf(update);
  return halves ? halves.flatMap(packInParts) : [packed];
}
