import pMap from 'p-map';
import { cut, take } from '../collections.js';
import {
  NEW_DEVICE,
  type DeviceState,
  type LedgerEntry,
  type LedgerHead,
  type LedgerOwner,
} from '../domain/ledger.js';
import { abridged } from '../domain/recorded.js';
import { pack, unpack, type Packed } from '../formats/encodings.js';
import { ledgerFormat, pageFormat } from '../formats/index.js';
import type { Ledger, Ledgers, TimeRange } from '../storage/interfaces.js';
import { KEY_END, timeKey } from '../storage/keys.js';
import { DAY } from '../time.js';
import { expiry, type DataItem } from './items.js';
import { DYNAMODB, SQS } from './service-limits.js';
import { ifNextRevision, nextRevision, type Key, type Revised, type Table } from './table.js';

/** What a head item takes besides its partition key and its record: the other attributes, and all names. */
const OVERHEAD_BYTES = 64;

/** The lengths to which explanations are cut, in turn, if one write's verdicts outgrow an item. */
const ABRIDGED_LENGTHS = [64, 16, 0];

const PAGE_SPAN = 7 * DAY;

/** A device whose clock jumps about has a page for nearly every reading, so calls run in parallel. */
const PAGE_CALLS = { concurrency: 8 };

/** A verdict must outlive every redelivery of its message, from the dead-letter queue too. */
const ENTRY_DAYS = SQS.maxRetentionDays + 1;
const DEVICE_DAYS = 400;

type HeadItem = DataItem & Revised;

/**
 * One conditional write to a device's head item records a whole round's verdicts, so two gates
 * cannot both judge a reading. Older entries move to immutable pages, keyed by their last time,
 * which keeps the head small and costs a read only when a reading comes late.
 */
export class LedgerTable implements Ledgers {
  constructor(private readonly table: Table) {}

  async read(owner: LedgerOwner): Promise<Ledger> {
    return toLedger(owner, await this.table.get<HeadItem>(headKey(owner)));
  }

  /** In the order of `devices`. */
  async readMany(devices: readonly string[]): Promise<Ledger[]> {
    const items = await this.table.getMany<HeadItem>(devices.map((device) => headKey({ device })));
    const byKey = new Map(items.map((item) => [item.pk, item]));
    return devices.map((device) => toLedger({ device }, byKey.get(headKey({ device }).pk)));
  }

  /** Filters page by page, since a late reading can reach across days of entries. */
  async find(
    { owner, entries, pages }: Ledger,
    ranges: readonly TimeRange[],
    wanted: (entry: LedgerEntry) => boolean,
  ): Promise<LedgerEntry[]> {
    const found = entries.filter(wanted);
    if (!pages) return found;
    const late = ranges.filter(([from]) => from <= pages.latest).sort(([a], [b]) => a - b);
    const search = async (near: typeof late): Promise<void> => {
      const last = near.reduce((max, [, to]) => Math.max(max, to), -Infinity);
      const between = [pageKey(near[0][0]), pageKey(last + pages.span) + KEY_END] as const;
      for await (const item of this.table.query<DataItem>({ pk: headKey(owner).pk, between })) {
        found.push(...unpack(pageFormat, item).filter(wanted));
      }
    };
    const clusters = cut(late, ([[first]], [from]) => from - first <= PAGE_SPAN);
    await pMap(clusters, search, PAGE_CALLS);
    return found;
  }

  /** The head's entries and those of the last few pages. */
  async latest({ owner, entries }: Ledger, pages: number): Promise<LedgerEntry[]> {
    const query = this.table.query<DataItem>({
      pk: headKey(owner).pk,
      between: [pageKey(-Infinity), pageKey(Infinity) + KEY_END],
      descending: true,
      pageSize: pages,
    });
    const items = await take(query, pages);
    return [...entries, ...items.flatMap((item) => unpack(pageFormat, item))];
  }

  async append(
    ledger: Ledger,
    state: DeviceState,
    added: readonly LedgerEntry[],
  ): Promise<boolean> {
    const { owner, revision } = ledger;
    const head = await this.nextHead(ledger, state, added);
    const item: HeadItem = {
      ...headKey(owner),
      ...nextRevision(revision),
      ...head,
      ...expiry(Date.now(), 'device' in owner ? DEVICE_DAYS : ENTRY_DAYS),
    };
    return this.table.put(item, ifNextRevision(item));
  }

  /**
   * Leaves only a head that says when the device was erased, for as long as one of its messages can
   * come again.
   *
   * @returns false, having erased nothing, if a gate has written since the read.
   */
  async erase({ owner, revision }: Ledger, erasedAt: number): Promise<boolean> {
    const item: HeadItem = {
      ...headKey(owner),
      ...nextRevision(revision),
      ...pack(ledgerFormat, { state: { ...NEW_DEVICE, erasedAt }, entries: [], pages: null }),
      ...expiry(erasedAt, ENTRY_DAYS),
    };
    if (!(await this.table.put(item, ifNextRevision(item)))) return false;
    const between = [pageKey(-Infinity), pageKey(Infinity) + KEY_END] as const;
    await this.table.deleteMany(await take(this.table.query({ pk: item.pk, between })));
    return true;
  }

  /** Keeps the earlier entries in the head for as long as they cost no further write unit. */
  private async nextHead(
    ledger: Ledger,
    state: DeviceState,
    added: readonly LedgerEntry[],
  ): Promise<Packed> {
    const { owner, entries, pages } = ledger;
    const overhead = OVERHEAD_BYTES + Buffer.byteLength(this.table.prefix + headKey(owner).pk);
    const units = ({ data }: Packed): number =>
      Math.ceil((data.length + overhead) / DYNAMODB.writeUnitBytes);
    const room = DYNAMODB.itemBytes - overhead;

    const whole = pack(ledgerFormat, { state, entries: [...entries, ...added], pages });
    if (units(whole) === 1) return whole;
    const least = packWithin(room, { state, entries: added, pages });
    if (units(whole) <= units(least) && whole.data.length <= room) return whole;
    if (entries.length === 0) return least;
    return packWithin(room, { state, entries: added, pages: await this.copyToPages(ledger) });
  }

  /** Gates that read the same revision write the same pages, so no condition is needed. */
  private async copyToPages(ledger: Ledger): Promise<LedgerHead['pages']> {
    let { latest, span } = ledger.pages ?? { latest: -Infinity, span: 0 };
    const write = async (run: readonly LedgerEntry[]): Promise<void> => {
      const last = run[run.length - 1].time;
      await this.table.put<DataItem>({
        pk: headKey(ledger.owner).pk,
        sk: `${pageKey(last)}#${ledger.revision}`,
        ...pack(pageFormat, run),
        ...expiry(Date.now(), ENTRY_DAYS),
      });
      latest = Math.max(latest, last);
      span = Math.max(span, last - run[0].time);
    };
    const sorted = ledger.entries.toSorted((a, b) => a.time - b.time);
    const runs = cut(sorted, ([first], { time }) => time - first.time <= PAGE_SPAN);
    await pMap(runs, write, PAGE_CALLS);
    return { latest, span };
  }
}

/**
 * Gives up only words, and only for a redelivery: the gate that gave the verdicts acts on them
 * whole. A round's limits make sure that the verdicts and their marks fit.
 */
function packWithin(bytes: number, head: LedgerHead): Packed {
  let packed = pack(ledgerFormat, head);
  for (const length of ABRIDGED_LENGTHS) {
    if (packed.data.length <= bytes) break;
    const entries = head.entries.map((e) => ({ ...e, verdict: abridged(e.verdict, length) }));
    packed = pack(ledgerFormat, { ...head, entries });
  }
  return packed;
}

function toLedger(owner: LedgerOwner, item: HeadItem | undefined): Ledger {
  if (!item) return { owner, revision: 0, state: NEW_DEVICE, entries: [], pages: null };
  const head = unpack(ledgerFormat, item);
  if (head.state.monitoring && 'device' in owner)
    head.state.monitoring.health.device = owner.device;
  return { owner, revision: item.revision, ...head };
}

function headKey(owner: LedgerOwner): Key {
  // As JSON, a name with half a surrogate pair in it is still valid UTF-8.
  const pk = 'device' in owner ? JSON.stringify(owner.device) : owner.publication;
  return { pk, sk: 'head' };
}

function pageKey(time: number): string {
  return `page#${timeKey(time)}`;
}
