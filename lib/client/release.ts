import { viewsOf, type Stack } from '../store/stack.js';
import { chunks, chunksBySize, groupBy } from '../collections.js';
import type { Draft, Release, Signature } from '../model/annotation.js';
import type { Edits } from '../model/edits.js';
import { isRejected, resolve } from '../model/resolve.js';
import type { Row } from '../model/row.js';
import { modelReader } from '../store/model.js';
import { storeMessages } from '../store/store-messages.js';
import { between, is, type Filter } from '../store/lake/filter.js';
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
      const leaving = found.filter((own) => 'values' in own);
      const decided = found.filter((own) => 'outcome' in own);
      for (const result of [...decided, ...(await record(ofType, leaving, signature))])
        results.set(result.id, result);
      onProgress?.(results.size);
    }
  }
  return distinct.map(
    (id) =>
      results.get(id) ?? { id, outcome: 'not-found', detail: 'the quarantine has no such id' },
  );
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
    for (const name of new Set([
      null,
      ...Object.keys(shown.raw),
      ...shown.marks.map((m) => m.variable),
    ])) {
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
  if (sought.length <= SOUGHT_SINGLY) {
    return {
      any: sought.map(({ time, receivedAt }) => ({
        all: [is('time', '=', time), between('receivedAt', receivedAt, receivedAt + 1)],
      })),
    };
  }
  const fields = ['time', 'receivedAt'] as const;
  return {
    all: fields.map((field) => {
      const [first, last] = rangeOf(sought.map((own) => own[field])) as Range;
      return between(field, first, last + 1);
    }),
  };
}

/** A message's rows are sent to the store first, so it leaves the quarantine only once they are safe. */
async function fromPayloads(
  stack: Stack,
  { edits }: LakeView,
  ids: readonly string[],
  judge: Judge,
): Promise<(Leaving | Released)[]> {
  const found: (Leaving | Released)[] = [];
  const releasedBy = new WeakMap<Edits, Set<string>>();
  const unsent: Row[] = [];
  for (const entry of await stack.payloads.get(ids.filter((id) => !timesInId(id)))) {
    const { id, device, time, reason } = entry;
    const isWaiting = (now: Edits): boolean => {
      releasedBy.set(now, releasedBy.get(now) ?? releasedPayloads(now));
      return !releasedBy.get(now)?.has(id);
    };
    const rows = isWaiting(edits) ? await rowsOfPayload(stack, entry, judge) : [];
    if (rows instanceof Stays) {
      found.push({ id, outcome: 'refused', detail: rows.detail });
      continue;
    }
    unsent.push(...rows);
    for (const own of groupBy(rows, (row) => row.device).values()) {
      found.push({
        id,
        ...placeOf(own),
        values: own.map(({ key }) => ({ key, variable: null })),
        payloads: [],
        isWaiting,
      });
    }
    const partitions = rows.map(({ partition }) => partition);
    found.push({
      id,
      device,
      times: [time],
      partitions,
      values: [],
      payloads: [{ id, reason }],
      isWaiting,
    });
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
  const senders = new Map(
    leaving.flatMap((own) => (own.payloads.length > 0 ? [[own.id, own.device]] : [])),
  );
  const isLast = ({ id, device }: Leaving): boolean =>
    device === (senders.has(id) ? senders.get(id) : device);
  const devices = [false, true].flatMap((last) => [
    ...groupBy(
      leaving.filter((own) => isLast(own) === last),
      (own) => own.device,
    ).values(),
  ]);

  const results: Released[] = [];
  for (const some of devices.flatMap((own) =>
    chunksBySize(own, ({ values }) => values.length || 1, { bytes: ROUND }),
  )) {
    let waiting = new Set<Leaving>();
    await annotations.append(config.type, (edits) => {
      waiting = new Set(some.filter((own) => own.isWaiting(edits)));
      return waiting.size > 0 ? draftOf([...waiting], signature) : undefined;
    });
    for (const own of some)
      results.push({
        id: own.id,
        outcome: waiting.has(own) ? 'released' : 'already-released',
        partitions: own.partitions,
      });
  }
  return results;
}

function draftOf(leaving: readonly Leaving[], signature: Signature): Draft<Release> {
  const values = leaving.flatMap((own) => own.values);
  const [variable = null, ...others] = new Set(values.map((own) => own.variable));
  const [from, last] = rangeOf(leaving.flatMap(({ times }) => times)) as Range;
  return {
    ...{ kind: 'release', reasons: [], values, payloads: leaving.flatMap((own) => own.payloads) },
    ...{
      device: leaving[0].device,
      variable: others.length > 0 ? null : variable,
      from,
      to: last + 1,
      ...signature,
    },
  };
}
