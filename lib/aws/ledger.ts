import pMap from 'p-map';
import type { DeviceHistory } from '../gate/index.js';
import { cut, take } from '../collections.js';
import { DAY } from '../time.js';
import { expiry, KEY_END, timeKey, uniqueId } from './format.js';
import { packLedger, unpackLedger, type LedgerEntry } from './ledger-format.js';
import { DYNAMODB, SQS } from './service-limits.js';
import { ifNextRevision, type Key, type Revised, type Table } from './table.js';

/**
 * The ledger holds, for each device, its history and the verdict on each of its readings. One
 * conditional write to the device's head item records a whole round's verdicts, so two gates
 * cannot both judge a reading. Older entries move to immutable pages, keyed by their last time,
 * which keeps the head at one write unit and costs a read only when a reading comes late.
 */

const HEAD_BYTES = DYNAMODB.writeUnitBytes - 150;
const PAGE_SPAN = 7 * DAY;

/** A device with a wild clock has a page for nearly every reading. */
const PAGE_CALLS = { concurrency: 8 };

/** A verdict must outlive every redelivery of its message, from the dead-letter queue too. */
const ENTRY_DAYS = SQS.maxRetentionDays + 1;
const DEVICE_DAYS = 400;

/** Readings without a device have a ledger for their publication. */
export type Holder = { readonly device: string } | { readonly publication: string };

export interface DeviceState {
  readonly history: DeviceHistory | null;
  readonly accepted: number;
  readonly rejected: number;
  readonly invalid: number;
  /** Readings refused since the last accepted one. */
  readonly run: number;
  readonly lastReason: string | null;
  readonly lastSeen: number;
}

/** What the pages cover: the latest time in any, and the longest span of one. */
type Paged = [latest: number, span: number];

export interface Head {
  readonly holder: Holder;
  /** 0 where nothing has been recorded yet. */
  readonly revision: number;
  readonly state: DeviceState;
  readonly entries: readonly LedgerEntry[];
  readonly paged: Paged | null;
}

interface PageItem extends Key {
  readonly data: Uint8Array;
  readonly expires?: number;
}

type HeadItem = PageItem & Revised;

const NEW_DEVICE: DeviceState = {
  history: null,
  accepted: 0,
  rejected: 0,
  invalid: 0,
  run: 0,
  lastReason: null,
  lastSeen: 0,
};

export async function readHead(table: Table, holder: Holder): Promise<Head> {
  return toHead(holder, await table.get<HeadItem>(headKey(holder)));
}

export async function readHeads(table: Table, devices: readonly string[]): Promise<Head[]> {
  const items = await table.getMany<HeadItem>(devices.map((device) => headKey({ device })));
  const byKey = new Map(items.map((item) => [item.pk, item]));
  return devices.map((device) => toHead({ device }, byKey.get(headKey({ device }).pk)));
}

/**
 * The `wanted` entries of the head, and at least those of the pages whose time is within one of the
 * ranges. The others are let go page by page, since a late reading can reach across days of them.
 */
export async function entriesWithin(
  table: Table,
  { holder, entries, paged }: Head,
  ranges: readonly (readonly [from: number, to: number])[],
  wanted: (entry: LedgerEntry) => boolean,
): Promise<LedgerEntry[]> {
  const found = entries.filter(wanted);
  if (!paged) return found;
  const [latest, span] = paged;
  const late = ranges.filter(([from]) => from <= latest).sort(([a], [b]) => a - b);
  const search = async (near: typeof late): Promise<void> => {
    const last = near.reduce((max, [, to]) => Math.max(max, to), -Infinity);
    const between = [pageKey(near[0][0]), pageKey(last + span) + KEY_END] as const;
    for await (const { data } of table.query<PageItem>({ pk: headKey(holder).pk, between })) {
      found.push(...unpackLedger(data).entries.filter(wanted));
    }
  };
  await pMap(
    cut(late, ([[first]], [from]) => from - first <= PAGE_SPAN),
    search,
    PAGE_CALLS,
  );
  return found;
}

/** The head's entries and those of the last few pages. */
export async function latestEntries(
  table: Table,
  head: Head,
  pages: number,
): Promise<LedgerEntry[]> {
  const query = table.query<PageItem>({
    pk: headKey(head.holder).pk,
    between: [pageKey(-Infinity), pageKey(Infinity) + KEY_END],
    descending: true,
    pageSize: pages,
  });
  const items = await take(query, pages);
  return [...head.entries, ...items.flatMap(({ data }) => unpackLedger(data).entries)];
}

/** @returns false if another gate has written since `head` was read; nothing is recorded then. */
export async function record(
  table: Table,
  head: Head,
  state: DeviceState,
  added: readonly LedgerEntry[],
): Promise<boolean> {
  let data = packLedger([...head.entries, ...added], [state, head.paged]);
  if (data.length > HEAD_BYTES && head.entries.length > 0) {
    data = packLedger(added, [state, await page(table, head)]);
  }
  const item: HeadItem = {
    ...headKey(head.holder),
    revision: head.revision + 1,
    writer: uniqueId(),
    data,
    ...expiry(Date.now(), 'device' in head.holder ? DEVICE_DAYS : ENTRY_DAYS),
  };
  return table.put(item, ifNextRevision(item));
}

/** Copies the head's entries to pages. Rival gates write the same pages, so no condition is needed. */
async function page(table: Table, { holder, revision, entries, paged }: Head): Promise<Paged> {
  let [latest, span] = paged ?? [-Infinity, 0];
  const sorted = entries.toSorted((a, b) => a.time - b.time);
  const write = async (run: readonly LedgerEntry[]): Promise<void> => {
    const last = run[run.length - 1].time;
    await table.put<PageItem>({
      pk: headKey(holder).pk,
      sk: `${pageKey(last)}#${revision}`,
      data: packLedger(run),
      ...expiry(Date.now(), ENTRY_DAYS),
    });
    latest = Math.max(latest, last);
    span = Math.max(span, last - run[0].time);
  };
  await pMap(
    cut(sorted, ([first], { time }) => time - first.time <= PAGE_SPAN),
    write,
    PAGE_CALLS,
  );
  return [latest, span];
}

function toHead(holder: Holder, item: HeadItem | undefined): Head {
  if (!item) return { holder, revision: 0, state: NEW_DEVICE, entries: [], paged: null };
  const { entries, rest } = unpackLedger<[DeviceState, Paged | null]>(item.data);
  return { holder, revision: item.revision, state: rest[0], entries, paged: rest[1] };
}

function headKey(holder: Holder): Key {
  // As JSON, a name with half a surrogate pair in it is still valid UTF-8.
  const pk = 'device' in holder ? JSON.stringify(holder.device) : holder.publication;
  return { pk, sk: 'head' };
}

function pageKey(time: number): string {
  return `page#${timeKey(time)}`;
}
