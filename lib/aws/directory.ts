import { take } from '../collections.js';
import type { Key, Table } from './table.js';

const PK = 'shards';

/** A shard's line in the directory, which is written once its checkpoint's outbox has been sent. */
export interface Listing {
  readonly shard: string;
  readonly revision: number;
  /** When it needs a step even if nothing arrives: when a device is overdue, or as `DUE_NOW` says. */
  readonly dueAt: number;
}

type ListingItem = Key & Omit<Listing, 'shard'>;

/** A device type's shards, in the ledger table. */
export class DirectoryTable {
  constructor(private readonly table: Table) {}

  async list(): Promise<Listing[]> {
    return (await take(this.table.query<ListingItem>({ pk: PK }))).map(listingIn);
  }

  async get(shard: string): Promise<Listing | undefined> {
    const item = await this.table.get<ListingItem>({ pk: PK, sk: shard });
    return item && listingIn(item);
  }

  /** Never takes a shard back to an earlier revision. */
  async put({ shard, revision, dueAt }: Listing): Promise<void> {
    const isLater = {
      expression: 'attribute_not_exists(pk) OR revision < :revision',
      values: { ':revision': revision },
    };
    await this.table.put<ListingItem>({ pk: PK, sk: shard, revision, dueAt }, isLater);
  }

  remove(shard: string): Promise<void> {
    return this.table.deleteMany([{ pk: PK, sk: shard }]);
  }
}

function listingIn({ sk: shard, revision, dueAt }: ListingItem): Listing {
  return { shard, revision, dueAt };
}
