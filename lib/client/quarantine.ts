/** The quarantine: a view of the rows that have something withheld, and the messages that could not be read. */
import { viewOf, type Stack } from '../store/stack.js';
import { mergeSorted } from '../collections.js';
import type { Quarantined } from '../model/quarantined.js';
import { hasTags, type Tags } from '../model/reading.js';
import type { Edits } from '../model/edits.js';
import { compareText } from '../text.js';
import { KEY_END, timeOfKey } from '../formats/keys.js';
import { between } from '../store/lake/filter.js';
import { LAST_RECEIVED_FIRST, scan } from '../store/lake/scan.js';
import type { LakeView } from '../store/lake/view.js';
import { entriesOf, idPrefix } from './entries.js';
import type { TimeRange } from './filters.js';
import { viewLake } from './lake.js';
import { matchesOf, pageOf, type Candidate, type Page, type PageOptions } from './page.js';

export interface QuarantineFilter extends TimeRange {
  /** The device type. Default: the one that the stack is a view of. */
  readonly type?: string;
  readonly device?: string;
  readonly reason?: string;
  readonly verdict?: Quarantined['verdict'];
  readonly kind?: Quarantined['kind'];
  /** Values withheld of this variable, and readings that were refused with a finding about it. */
  readonly variable?: string;
  /** Each of these must be among its tags. */
  readonly tags?: Tags;
  /** The partition that a reading was sent to. */
  readonly partition?: string;
  /** Nothing that was received earlier is read. */
  readonly receivedFrom?: number;
}

/** What is in the quarantine, most recently received first, with its values in today's units. */
export function quarantined(
  stack: Stack,
  filter: QuarantineFilter = {},
): AsyncGenerator<Quarantined> {
  return matchesOf(candidates(stack, filter));
}

/** A page gives up looking for matches after this many entries. Other devices' do not count against a device. */
const PAGE_SEARCH = 5000;

/** @param isWanted Narrows the filter. */
export function quarantinePage(
  stack: Stack,
  options: QuarantineFilter & PageOptions,
  isWanted?: (entry: Quarantined) => boolean,
): Promise<Page<Quarantined>> {
  return pageOf(candidates(stack, options, options.cursor, isWanted), options, PAGE_SEARCH);
}

/** The messages that could not be read, and have not been released, newest first. */
export async function* waitingPayloads(
  { payloads }: Stack,
  edits: Edits,
  query: { device?: string; before?: string } = {},
): AsyncGenerator<Quarantined> {
  const released = releasedPayloads(edits);
  for await (const entry of payloads.query(query)) if (!released.has(entry.id)) yield entry;
}

const RELEASED_PAYLOADS = new WeakMap<Edits, Set<string>>();

/** If such a release is undone, the message's readings are in the quarantine in its place. */
export function releasedPayloads(edits: Edits): Set<string> {
  let ids = RELEASED_PAYLOADS.get(edits);
  if (ids) return ids;
  const payloads = edits.all.flatMap((edit) => ('payloads' in edit ? edit.payloads : []));
  RELEASED_PAYLOADS.set(edits, (ids = new Set(payloads.map(({ id }) => id))));
  return ids;
}

/** In descending order of their ids. */
async function* candidates(
  stack: Stack,
  filter: QuarantineFilter,
  before = KEY_END,
  isWanted: (entry: Quarantined) => boolean = () => true,
): AsyncGenerator<Candidate<Quarantined>> {
  const ofType = viewOf(stack, filter);
  const view = await viewLake(ofType);
  const { device, kind, variable, receivedFrom = -Infinity } = filter;
  const sources = kind === 'fact' ? [] : [fromRows(view, filter, before)];
  if (kind !== 'value' && variable === undefined)
    sources.push(waitingPayloads(ofType, view.edits, { device, before }));
  for await (const entry of mergeSorted(sources, (a, b) => a.id > b.id)) {
    if (entry.receivedAt < receivedFrom) return;
    yield { cursor: entry.id, item: matches(entry, filter) && isWanted(entry) ? entry : undefined };
  }
}

async function* fromRows(
  view: LakeView,
  { device, from, to, receivedFrom }: QuarantineFilter,
  before: string,
): AsyncGenerator<Quarantined> {
  const receivedTo = before === KEY_END ? undefined : timeOfKey(before) + 1;
  const filter = {
    all: [between('time', from, to), between('receivedAt', receivedFrom, receivedTo)],
  };
  // Rows come in the order of their ids' prefixes, so only those that share one need sorting.
  const tied: Quarantined[] = [];
  const untied = (): Quarantined[] =>
    tied
      .splice(0)
      .filter(({ id }) => id < before)
      .sort((a, b) => compareText(b.id, a.id));
  const rows = scan(view, { device, filter, of: 'quarantined' }, LAST_RECEIVED_FIRST);
  for await (const shown of rows) {
    if (!tied.at(0)?.id.startsWith(idPrefix(shown.row))) yield* untied();
    tied.push(...entriesOf(shown, view.lake.converter));
  }
  yield* untied();
}

function matches(entry: Quarantined, filter: QuarantineFilter): boolean {
  const { from = -Infinity, to = Infinity, partition = entry.home, variable } = filter;
  const fields = ['device', 'reason', 'verdict', 'kind'] as const;
  return (
    entry.time >= from &&
    entry.time < to &&
    entry.home === partition &&
    hasTags(entry.tags, filter.tags) &&
    (variable === undefined || (entry.findings ?? []).some((f) => f.variable === variable)) &&
    fields.every((field) => filter[field] === undefined || filter[field] === entry[field])
  );
}
