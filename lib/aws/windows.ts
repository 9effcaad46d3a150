import type { StoredWindow } from '../summaries/messages.js';
import { pack, unpack } from '../formats/encodings.js';
import { archiveFormat, windowFormat } from '../formats/index.js';
import { KEY_END, timeKey } from '../formats/keys.js';
import { expiry, REDELIVERY_DAYS, type DataItem } from './items.js';
import { ifNextRevision, nextRevision, type Revised, type Table } from './table.js';

const STATE = 'state';
/** Starts the key of archived fingerprints. It has nothing to do with a value's marks. */
const ARCHIVE = 'marks#';

/** Every write is billed on the whole item, so fingerprints are archived at about a kilobyte. */
const FINGERPRINTS_IN_ITEM = 128;

/** As it was read. A write on the strength of it fails if the revision, which starts at 0, has moved on. */
export type WindowRecord = StoredWindow & { readonly revision: number };

export interface WindowUpdate extends Pick<StoredWindow, 'state' | 'outbox'> {
  /** The events that this update counts. */
  readonly counted: readonly { readonly fingerprint: number; readonly receivedAt: number }[];
}

/** One item for each window, and beside it the fingerprints of the older events it has counted. */
export class WindowTable {
  constructor(private readonly table: Table) {}

  async read(pk: string): Promise<WindowRecord> {
    const item = await this.table.get<DataItem & Revised>({ pk, sk: STATE });
    if (!item) return { revision: 0, outbox: [], fingerprints: [], newest: 0, archivedUntil: -1 };
    return { ...unpack(windowFormat, item), revision: item.revision };
  }

  /**
   * Those of `fingerprints` that are not archived. No copy of their events came before `since`.
   * After a redrive that can be days ago, so the archive is not gathered in memory.
   */
  async notArchived(
    pk: string,
    record: WindowRecord,
    fingerprints: readonly number[],
    since: number,
  ): Promise<Set<number>> {
    const missing = new Set(fingerprints);
    if (since > record.archivedUntil) return missing;
    const between = [ARCHIVE + timeKey(since), ARCHIVE + KEY_END] as const;
    for await (const item of this.table.query<DataItem>({ pk, between })) {
      for (const fingerprint of unpack(archiveFormat, item)) missing.delete(fingerprint);
      if (missing.size === 0) break;
    }
    return missing;
  }

  /** @returns The new record, or undefined if another writer got in first. */
  async write(
    pk: string,
    before: WindowRecord,
    { state, outbox, counted }: WindowUpdate,
  ): Promise<WindowRecord | undefined> {
    const expires = expiry(Date.now(), REDELIVERY_DAYS);
    const isFull = before.fingerprints.length >= FINGERPRINTS_IN_ITEM;
    if (isFull) {
      // These events are counted already, so the copy is true whether or not the write below holds.
      const sk = `${ARCHIVE}${timeKey(before.newest)}#${before.revision}`;
      await this.table.put({ pk, sk, ...pack(archiveFormat, before.fingerprints), ...expires });
    }
    const kept = isFull ? [] : before.fingerprints;
    const content = {
      state,
      outbox,
      fingerprints: [...kept, ...counted.map(({ fingerprint }) => fingerprint)],
      newest: Math.max(before.newest, ...counted.map(({ receivedAt }) => receivedAt)),
      archivedUntil: isFull ? before.newest : before.archivedUntil,
    };
    const revised = nextRevision(before.revision);
    const item = { pk, sk: STATE, ...revised, ...pack(windowFormat, content), ...expires };
    const written = await this.table.put(item, ifNextRevision(item));
    return written ? { ...content, revision: revised.revision } : undefined;
  }
}
