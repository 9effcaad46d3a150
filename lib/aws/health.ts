/** The items of the state table that keep track of devices' health. */
import type { Bulletin } from '../model/bulletin.js';
import type { Mute, Notice } from '../model/notice.js';
import { take } from '../collections.js';
import { pack, unpack } from '../formats/encodings.js';
import type { Format } from '../formats/format.js';
import { bulletinFormat, muteFormat, noticeFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import { KEY_END } from '../formats/keys.js';
import { IncidentTable } from './incidents.js';
import { expiry, type DataItem } from './items.js';
import type { Key, Table } from './table.js';

export interface HealthTables {
  readonly incidents: IncidentTable;
  readonly roster: RosterTable;
  // These are common to all types, since a site can have devices of several.
  readonly notices: RecordTable<Notice>;
  readonly told: ToldTable;
  readonly bulletins: RecordTable<Bulletin>;
  readonly mutes: RecordTable<Mute>;
}

/** @param own The part of `state` that belongs to one device type. */
export function healthTables(state: Table, own: Table): HealthTables {
  return {
    incidents: new IncidentTable(own),
    roster: new RosterTable(own),
    notices: new RecordTable<Notice>(state, 'notices', noticeFormat),
    told: new ToldTable(state),
    bulletins: new RecordTable<Bulletin>(state, 'bulletins', bulletinFormat),
    mutes: new RecordTable<Mute>(state, 'mutes', muteFormat, ({ until }) => until),
  };
}

/** The names of the devices that have been heard. */
class RosterTable {
  private readonly pk = 'devices';

  constructor(private readonly table: Table) {}

  add(devices: readonly string[]): Promise<void> {
    return this.table.putMany(
      devices.map((device) => ({ ...this.keyOf(device), name: JSON.stringify(device) })),
    );
  }

  remove(device: string): Promise<void> {
    return this.table.deleteMany([this.keyOf(device)]);
  }

  /** In the order of their names. */
  async *list(after?: string): AsyncGenerator<string> {
    const between = [after === undefined ? '#' : this.keyOf(after).sk, KEY_END] as const;
    const query = { pk: this.pk, between, pageSize: 200 };
    for await (const item of this.table.query<Key & { name: string }>(query)) {
      const device = JSON.parse(item.name) as string;
      if (device !== after) yield device;
    }
  }

  /** A key must be valid UTF-8. The hash keeps names apart that differ in half a surrogate pair. */
  private keyOf(device: string): Key {
    const start = Buffer.from(device).toString();
    return { pk: this.pk, sk: `#${start} ${shortHash(JSON.stringify(device), 8)}` };
  }
}

/** The keys of the notices that have gone into a bulletin. A gate that sends its outbox again repeats them. */
class ToldTable {
  private readonly pk = 'told';

  constructor(private readonly table: Table) {}

  add(keys: readonly string[]): Promise<void> {
    return this.table.putMany(keys.map((sk) => ({ pk: this.pk, sk, ...expiry(Date.now(), 1) })));
  }

  async among(keys: readonly string[]): Promise<string[]> {
    return (await this.table.getMany(keys.map((sk) => ({ pk: this.pk, sk })))).map(({ sk }) => sk);
  }
}

/** A set of records that is read whole. */
class RecordTable<T> {
  /** @param endOf When a record is no longer needed, if it has such a time. */
  constructor(
    private readonly table: Table,
    private readonly pk: string,
    private readonly format: Format<T, Uint8Array>,
    private readonly endOf?: (record: T) => number,
  ) {}

  async put(sk: string, record: T): Promise<void> {
    const expires = this.endOf && expiry(this.endOf(record), 1);
    await this.table.put<DataItem>({ pk: this.pk, sk, ...pack(this.format, record), ...expires });
  }

  async *list(): AsyncGenerator<T> {
    for await (const item of this.table.query<DataItem>({ pk: this.pk })) {
      if (!this.format.isNewer(item.v)) yield unpack(this.format, item);
    }
  }

  async removeWhere(isChosen: (record: T) => boolean): Promise<void> {
    const items = await take(this.table.query<DataItem>({ pk: this.pk }));
    await this.table.deleteMany(
      items.filter((item) => !this.format.isNewer(item.v) && isChosen(unpack(this.format, item))),
    );
  }

  remove(keys: readonly string[]): Promise<void> {
    return this.table.deleteMany(keys.map((sk) => ({ pk: this.pk, sk })));
  }
}
