import { viewsOf, type Stack } from '../store/stack.js';
import { chunks, chunksBySize, groupBy } from '../collections.js';
import type { Draft, Release, Signature } from '../model/annotation.js';
import type { Edits } from '../model/edits.js';
import { isRejected, resolve } from '../model/resolve.js';
import type { Row } from '../model/row.js';
import { modelReader } from '../store/model.js';
import { storeMessages } from '../store/store-messages.js';
import { between, type Filter } from '../store/lake/filter.js';
import { scan } from '../store/lake/scan.js';
import { rangeOf, type Range } from '../store/lake/summary.js';
import type { LakeView } from '../store/lake/view.js';
import { signatureOf, type Signed } from './edits.js';
import { entryId, idPrefix, timesInId } from './entries.js';
import { judgeAgain, Stays, type Judge } from './judge-again.js';
import { viewLake } from './lake.js';
import { releasedPayloads } from './quarantine.js';
import { rowsOfPayload } from './release-payload.js';

/** One round is in memory at once, and names at most this many values in one edit, which must fit a table's item. */
const ROUND = 10_000;

/** Up to this many entries are each looked for by their own times. More are found in one pass over their range. */
const SOUGHT_SINGLY = 100;

export type Released = { readonly id: string } & (
  | { readonly outcome: 'released' | 'already-released'; readonly partitions: string[] }
  | { readonly outcome: 'refused' | 'not-found'; readonly detail: string }
);

export interface ReleaseOptions extends Signed {
  /** Looks for the ids in this device type's quarantine only. Default: in every type's. */
  readonly type?: string;
  /** Says that it was real: store it with no mark, whatever the gate finds. It must still be readable. */
  readonly force?: boolean;
  /** Says that a unit was configured wrongly: numbers are taken to be in today's, and not converted. */
  readonly relabel?: boolean;
  readonly onProgress?: (done: number) => void;
}

/** An entry that may leave the quarantine, or that part of one which is about one device. */
interface Leaving extends Pick<Release, 'values' | 'payloads'> {
  readonly id: string;
  readonly device: string | null;
  readonly times: readonly number[];
  readonly partitions: string[];
  isWaiting(edits: Edits): boolean;
}

/**
 * Takes readings and values out of the quarantine, judging them again unless forced. It makes an edit
 * for each device, which can be undone. Releasing twice changes nothing, so repeat a release that was
 * interrupted. The model does not learn from what is released.
 */
export async function release(
  stack: Stack,
  ids: readonly string[],
  options: ReleaseOptions = {},
): Promise<Released[]> {
  const { force = false, relabel = false, onProgress } = options;
  const signature = signatureOf(options);
  const distinct = [...new Set(ids)];
  const results = new Map<string, Released>();
  for (const ofType of viewsOf(stack, options)) {
    const { gate, config } = await modelReader(ofType)();
    for (const round of chunks(distinct.filter((id) => !results.has(id)).sort(), ROUND)) {
      const view = await viewLake(ofType);
      const judge = { config, gate, converter: view.lake.converter, force, relabel };
      const found = [
        ...(await fromRows(view, round, judge)),
        ...(await fromPayloads(ofType, view, round, judge)),
      ];
      const leaving = found.filter((entry) => 'values' in entry);
      const decided = found.filter((entry) => 'outcome' in entry);
      for (const result of [...decided, ...(await record(ofType, leaving, signature))])
        results.set(result.id, result);
      onProgress?.(results.size);
    }
  }
  const detail = 'the quarantine has no such id';
  return distinct.map((id) => results.get(id) ?? { id, outcome: 'not-found', detail });
}

async function fromRows(
  view: LakeView,
  ids: readonly string[],
  judge: Judge,
): Promise<(Leaving | Released)[]> {
  const sought = ids.flatMap((id) => timesInId(id) ?? []);
  if (sought.length === 0) return [];
  const [wanted, prefixes] = [new Set(ids), new Set(sought.map(idPrefix))];
  const found: (Leaving | Released)[] = [];
  for await (const shown of scan(view, { filter: around(sought), of: 'all' })) {
    const { row } = shown;
    if (!prefixes.has(idPrefix(row))) continue;
    const resolved = resolve(row, view.edits);
    // A value is listed under the name that it is shown by, which differs if it cannot be converted.
    const stored = (name: string): string =>
      resolved.marks[shown.marks.findIndex((m) => m.variable === name)]?.variable ?? name;
    const names = [null, ...Object.keys(shown.raw), ...shown.marks.map((mark) => mark.variable)];
    for (const name of new Set(names)) {
      const id = entryId(row, name);
      if (!wanted.has(id)) continue;
      const variable = name && stored(name);
      const isWaiting = (edits: Edits): boolean => {
        const now = resolve(row, edits);
        return variable === null
          ? isRejected(now)
          : now.marks.some((m) => m.withheld && m.variable === variable);
      };
      const values = isWaiting(view.edits) ? judgeAgain(resolved, variable, judge) : [];
      if (values instanceof Stays) found.push({ id, outcome: 'refused', detail: values.detail });
      else found.push({ id, ...placeOf([row]), values, payloads: [], isWaiting });
    }
  }
  return found;
}

function around(sought: readonly Pick<Row, 'time' | 'receivedAt'>[]): Filter {
  const spanning = (some: typeof sought): Filter => ({
    all: (['time', 'receivedAt'] as const).map((field) => {
      const [first, last] = rangeOf(some.map((times) => times[field])) as Range;
      return between(field, first, last + 1);
    }),
  });
  return { any: (sought.length <= SOUGHT_SINGLY ? chunks(sought, 1) : [sought]).map(spanning) };
}

/** A message's rows are sent to the store first, so it leaves the quarantine only once they are safe. */
async function fromPayloads(
  stack: Stack,
  { edits }: LakeView,
  ids: readonly string[],
  judge: Judge,
): Promise<(Leaving | Released)[]> {
  const found: (Leaving | Released)[] = [];
  const unsent: Row[] = [];
  for (const entry of await stack.payloads.get(ids.filter((id) => !timesInId(id)))) {
    const { id, device, time, reason } = entry;
    const isWaiting = (now: Edits): boolean => !releasedPayloads(now).has(id);
    const rows = isWaiting(edits) ? await rowsOfPayload(stack, entry, judge) : [];
    if (rows instanceof Stays) {
      found.push({ id, outcome: 'refused', detail: rows.detail });
      continue;
    }
    unsent.push(...rows);
    for (const ofDevice of groupBy(rows, (row) => row.device).values()) {
      const values = ofDevice.map(({ key }) => ({ key, variable: null }));
      found.push({ id, ...placeOf(ofDevice), values, payloads: [], isWaiting });
    }
    const place = { device, times: [time], partitions: rows.map(({ partition }) => partition) };
    found.push({ id, ...place, values: [], payloads: [{ id, reason }], isWaiting });
  }
  const items = unsent.map((row) => ({ partition: row.partition, row }));
  await stack.queues.sendAll(storeMessages(stack.config, items));
  return found;
}

function placeOf(rows: readonly Row[]): Pick<Leaving, 'device' | 'times' | 'partitions'> {
  return {
    device: rows[0].device,
    times: rows.map(({ time }) => time),
    partitions: rows.map(({ partition }) => partition),
  };
}

/** Makes the edits. What a rival release has taken meanwhile is left out of them. */
async function record(
  { config, annotations }: Stack,
  leaving: readonly Leaving[],
  signature: Signature,
): Promise<Released[]> {
  // An edit that takes a message out of the quarantine must follow those that accept its readings.
  const messages = leaving.filter(({ payloads }) => payloads.length > 0);
  const senders = new Map(messages.map(({ id, device }) => [id, device]));
  const isRelayed = ({ id, device }: Leaving): boolean =>
    senders.has(id) && senders.get(id) !== device;
  const inEdits = [leaving.filter(isRelayed), leaving.filter((entry) => !isRelayed(entry))]
    .flatMap((some) => [...groupBy(some, ({ device }) => device).values()])
    .flatMap((some) => chunksBySize(some, ({ values }) => values.length || 1, { bytes: ROUND }));

  const results: Released[] = [];
  for (const some of inEdits) {
    let waiting = new Set<Leaving>();
    await annotations.append(config.type, (edits) => {
      waiting = new Set(some.filter((entry) => entry.isWaiting(edits)));
      return waiting.size > 0 ? draftOf([...waiting], signature) : undefined;
    });
    for (const entry of some) {
      const outcome = waiting.has(entry) ? 'released' : 'already-released';
      results.push({ id: entry.id, outcome, partitions: entry.partitions });
    }
  }
  return results;
}

function draftOf(leaving: readonly Leaving[], signature: Signature): Draft<Release> {
  const values = leaving.flatMap((entry) => entry.values);
  const payloads = leaving.flatMap((entry) => entry.payloads);
  const [first = null, ...others] = new Set(values.map(({ variable }) => variable));
  const [from, last] = rangeOf(leaving.flatMap(({ times }) => times)) as Range;
  const variable = others.length > 0 ? null : first;
  const stretch = { device: leaving[0].device, variable, from, to: last + 1 };
  return { kind: 'release', reasons: [], values, payloads, ...stretch, ...signature };
}
