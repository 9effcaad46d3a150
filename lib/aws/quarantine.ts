import { mergeSorted, range } from '../collections.js';
import type { Quarantined } from '../domain/quarantined.js';
import { pack, unpack } from '../formats/encodings.js';
import { quarantineFormat } from '../formats/index.js';
import { sum } from '../maths/numbers.js';
import type { Quarantine } from '../storage/interfaces.js';
import { KEY_END, shardOf, SHARDS } from '../storage/keys.js';
import { expiry, hasExpired, type DataItem } from './items.js';
import { IF_ABSENT, type Key, type Table } from './table.js';

export class QuarantineTable implements Quarantine {
  /** @param retentionDays Undefined keeps entries for ever. */
  constructor(
    private readonly table: Table,
    private readonly retentionDays: number | undefined,
  ) {}

  async add(entry: Quarantined): Promise<void> {
    await this.table.put(this.toItem(entry), IF_ABSENT);
  }

  /**
   * Records an entry's `release`.
   *
   * @param releaser Claims a release that has not begun; leave it out to update one that has.
   * @returns false if another releaser had begun.
   */
  recordRelease(entry: Quarantined, releaser?: string): Promise<boolean> {
    const item = { ...this.toItem(entry), releaser: releaser ?? 'done' };
    if (releaser === undefined) return this.table.put(item);
    return this.table.put(item, {
      expression: 'attribute_not_exists(releaser) OR releaser = :releaser',
      values: { ':releaser': releaser },
    });
  }

  async get(ids: readonly string[]): Promise<Quarantined[]> {
    const items = await this.table.getMany<DataItem>(ids.map(keyOf));
    return items.filter((item) => !hasExpired(item)).map((item) => unpack(quarantineFormat, item));
  }

  /** Every entry, the released ones too, newest first. `before` is an id. */
  async *query({
    before = KEY_END,
    pageSize,
  }: { before?: string; pageSize?: number } = {}): AsyncGenerator<Quarantined> {
    const shards = range(SHARDS).map((shard) =>
      this.table.query<DataItem>({
        pk: String(shard),
        between: [' ', before],
        descending: true,
        pageSize,
      }),
    );
    for await (const item of mergeSorted(shards, (a, b) => a.sk > b.sk)) {
      if (item.sk !== before && !hasExpired(item)) yield unpack(quarantineFormat, item);
    }
  }

  /** Deletes a device's entries, released and expired ones too. @returns How many there were. */
  async erase(device: string): Promise<number> {
    const eraseShard = (shard: number): Promise<number> =>
      this.table.deleteWhere(
        this.table.query<DataItem>({ pk: String(shard) }),
        (item) => unpack(quarantineFormat, item).device === device,
      );
    return sum(await Promise.all(range(SHARDS).map(eraseShard)));
  }

  private toItem(entry: Quarantined): DataItem {
    return {
      ...keyOf(entry.id),
      ...pack(quarantineFormat, entry),
      ...expiry(entry.receivedAt, this.retentionDays),
    };
  }
}

function keyOf(id: string): Key {
  return { pk: String(shardOf(id)), sk: id };
}
