import { mergeSorted, range } from '../collections.js';
import { shardOf, SHARDS } from './format.js';
import type { Key, Table } from './table.js';

const PAGE_SIZE = 250;

/** Items of the state table that wait for the exchange. Writers never contend; ids set the order. */
export class Spool<T extends object> {
  constructor(
    private readonly table: Table,
    private readonly name: string,
  ) {}

  async put(id: string, fields: T): Promise<void> {
    await this.table.put({ ...fields, ...this.keyOf(id) });
  }

  /** Every waiting item in the order of its id, which is its `sk`. */
  list(pageSize = PAGE_SIZE): AsyncGenerator<T & Key> {
    const shards = range(SHARDS).map((shard) =>
      this.table.query<T & Key>({ pk: `${this.name}#${shard}`, pageSize }),
    );
    return mergeSorted(shards, (a, b) => a.sk < b.sk);
  }

  remove(ids: readonly string[]): Promise<void> {
    return this.table.deleteMany(ids.map((id) => this.keyOf(id)));
  }

  private keyOf(id: string): Key {
    return { pk: `${this.name}#${shardOf(id)}`, sk: id };
  }
}

/** What one invocation adds to the statistics. Ids start with the time of writing. */
export interface DeltaFields {
  /** An encoded `Delta`, for the model. */
  readonly learned?: Uint8Array;
  /** Packed `News`, for the overview. */
  readonly news?: Uint8Array;
}

export function deltaSpool(table: Table): Spool<DeltaFields> {
  return new Spool(table, 'delta');
}

/** The publications that wait for the warm-up to end, each under its `sourceOf`. */
export function heldSpool(table: Table): Spool<{ readonly envelope: Uint8Array }> {
  return new Spool(table, 'held');
}
