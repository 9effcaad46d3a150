/** A resolved row as users get it, and what they are told when it changes. */
import { plainMark, type Mark } from './mark.js';
import type { Tags } from './reading.js';
import type { WithUnits } from './units/recorded.js';
import type { Value } from './values.js';
import { shortHash } from '../hash.js';
import type { Edits } from './edits.js';
import { isRejected, resolve, type Resolved } from './resolve.js';
import { markOn, valueIn, type Row } from './row.js';

export interface StoredReading {
  /** Unique to the reading, and the same however often it is delivered. */
  readonly key: string;
  readonly partition: string;
  readonly device: string | null;
  /** In milliseconds since 1970: by the device's clock, or the receive time where it sent none. */
  readonly time: number;
  /** The sender's own id, where it gave one. */
  readonly id?: string;
  readonly score: number | null;
  /** Why the reading was rejected, or would have been but for observe-only mode; otherwise null. */
  readonly flag: string | null;
  /** Corrected. A withheld value is null. */
  readonly values: Record<string, Value>;
  /** One for each suspect or bad value. Absent where there is none. */
  readonly marks?: readonly Mark[];
  /** The variables whose values an edit has corrected. Absent where there is none. */
  readonly corrected?: readonly string[];
  readonly tags?: Tags;
  /** Only when `raw` is asked for: the values as they arrived, and whether the reading is rejected. */
  readonly raw?: Record<string, Value>;
  readonly rejected?: boolean;
  /**
   * Only for attached queues and functions: this brings one changed value, and nothing else, to the
   * reading that has this key. Of several changes to a value, the highest `revision` holds.
   */
  readonly amends?: string;
  readonly revision?: number;
}

/** A reading on its way to the feed, attached queues and the summaries, in the units that it came in. */
export type OutgoingReading = StoredReading & WithUnits & Pick<Row, 'receivedAt' | 'index'>;

export function readingOf(resolved: Resolved): StoredReading {
  const { row, values, objection, corrected } = resolved;
  const { key, knownAs = key, partition, device, time, id, score, tags } = row;
  const flag = objection ? `${objection.reason}: ${objection.detail}` : null;
  const reading: { -readonly [K in keyof StoredReading]: StoredReading[K] } = {
    key: knownAs,
    partition,
    device,
    time,
    score,
    flag,
    values,
  };
  const marks = marksOf(resolved);
  if (id !== undefined) reading.id = id;
  if (marks.length > 0) reading.marks = marks;
  if (corrected.length > 0) reading.corrected = corrected;
  if (tags) reading.tags = tags;
  return reading;
}

export function rawReadingOf(resolved: Resolved): StoredReading {
  return Object.assign(readingOf(resolved), { raw: resolved.raw, rejected: isRejected(resolved) });
}

export function outgoing(resolved: Resolved): OutgoingReading {
  const { units, row } = resolved;
  return Object.assign(readingOf(resolved), {
    units,
    receivedAt: row.receivedAt,
    index: row.index,
  });
}

/** As attached queues get it. Their message names the units once. */
export function asStored(reading: OutgoingReading): StoredReading {
  const { key, partition, device, time, id, score, flag, values } = reading;
  const { marks, corrected, tags, amends, revision } = reading;
  const rest = { marks, corrected, tags, amends, revision };
  return { key, partition, device, time, id, score, flag, values, ...rest };
}

/** Every value of a rejected reading is withheld, for its own reason or else for the reading's. */
function marksOf({ marks, objection, raw }: Resolved): Mark[] {
  if (!objection?.rejects) return marks.map(plainMark);
  return Object.keys(raw).flatMap((variable): Mark | [] => {
    const mark = markOn(marks, variable);
    if (raw[variable] === null && !mark?.withheld) return [];
    return { variable, quality: 'bad', reason: (mark ?? objection).reason, withheld: true };
  });
}

/**
 * What to tell those who were given a row as it stood at the sequence `known`: each value that has
 * changed since, or the whole reading if it was rejected then.
 */
export function changesSince(known: number, now: Resolved, edits: Edits): OutgoingReading[] {
  const { row } = now;
  const then = resolve(row, edits.upTo(known));
  if (isRejected(then) && isRejected(now)) return [];
  const [before, after] = [outgoing(then), outgoing(now)];
  // A seal that is repeated then sends the same, whatever has been said of other rows meanwhile.
  const revision = edits.lastAbout(row) || edits.through;
  const amendments = Object.keys(after.values)
    .filter((variable) => stateOf(before, variable) !== stateOf(after, variable))
    .map((variable) => amendment(after, variable, revision));
  if (!isRejected(then)) return amendments;
  // If an undo rejected it again, they have had its key before, and will drop the whole as a repeat.
  const wasUndone = edits.lastAbout(row, 'undo') > 0;
  return wasUndone ? [after, ...amendments] : [after];
}

function stateOf({ values, marks }: StoredReading, variable: string): string {
  return JSON.stringify([valueIn(values, variable), markOn(marks, variable)]);
}

function amendment(reading: OutgoingReading, variable: string, revision: number): OutgoingReading {
  const unlessEmpty = <T>(items: readonly T[] = []): readonly T[] | undefined =>
    items.length > 0 ? items : undefined;
  return {
    ...reading,
    key: `${reading.key}.${shortHash(variable, 8)}.${revision}`,
    values: { [variable]: reading.values[variable] },
    marks: unlessEmpty(reading.marks?.filter((mark) => mark.variable === variable)),
    corrected: unlessEmpty(reading.corrected?.filter((name) => name === variable)),
    amends: reading.key,
    revision,
  };
}
