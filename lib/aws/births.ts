import { take } from '../collections.js';
import type { StoredBirth } from '../domain/stored-birth.js';
import { pack, unpack } from '../formats/encodings.js';
import { birthFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import type { BirthKey } from '../payloads/index.js';
import type { Births } from '../storage/interfaces.js';
import { timeKey } from '../storage/keys.js';
import { expiry, type DataItem } from './items.js';
import type { Query, Table } from './table.js';

/** How long a birth is kept once the next has come: longer than its data can wait in any queue. */
const SUPERSEDED_DAYS = 30;

/** Each sender's births in time order. A node can run for years on its newest, so that never expires. */
export class BirthTable implements Births {
  constructor(private readonly table: Table) {}

  /** It writes before it reads, so of two births stored at once, at least one finds the other. */
  async put(birth: StoredBirth): Promise<void> {
    const { sender, time } = birth;
    await this.write(birth);
    const [previous, next] = await Promise.all([
      this.first(sender, { between: [timeKey(-Infinity), timeKey(time - 1)], descending: true }),
      this.first(sender, { between: [timeKey(time + 1), timeKey(Infinity)] }),
    ]);
    if (previous) await this.supersede(previous, birth);
    if (next) await this.supersede(birth, next);
  }

  async lastAt({ sender, time }: BirthKey): Promise<StoredBirth | undefined> {
    const between = [timeKey(-Infinity), timeKey(time)] as const;
    const birth = await this.first(sender, { between, descending: true });
    // Items do not expire in order, so the birth that replaced this one may be gone.
    return birth?.until !== undefined && birth.until <= time ? undefined : birth;
  }

  /** A birth that is dated later and came earlier, as from a clock that was ahead, replaces none. */
  private async supersede(birth: StoredBirth, next: StoredBirth): Promise<void> {
    if (next.receivedAt < birth.receivedAt) return;
    await this.write({ ...birth, until: next.time }, SUPERSEDED_DAYS);
  }

  private async write(birth: StoredBirth, days?: number): Promise<void> {
    await this.table.put<DataItem>({
      pk: senderKey(birth.sender),
      sk: timeKey(birth.time),
      ...pack(birthFormat, birth),
      ...expiry(Date.now(), days),
    });
  }

  private async first(sender: string, range: Omit<Query, 'pk'>): Promise<StoredBirth | undefined> {
    const items = this.table.query<DataItem>({ pk: senderKey(sender), pageSize: 1, ...range });
    return (await take(items, 1)).map((item) => unpack(birthFormat, item)).at(0);
  }
}

function senderKey(sender: string): string {
  return `birth#${shortHash(sender)}`;
}
