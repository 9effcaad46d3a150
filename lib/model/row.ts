import * as z from 'zod';
import { compareText } from '../text.js';
import * as is from './fields.js';
import type { Mark } from './mark.js';
import type { Value } from './values.js';

/** A finding has its explanation only if it keeps something out of the clean data. */
const rowFinding = is.mark.extend({
  expected: is.band.optional(),
  detail: is.text.optional(),
  /** For a value that could not be read, the start of what was sent. */
  sent: is.value.optional(),
});

/** What was held against a whole reading. */
const objection = z.object({
  reason: is.text,
  detail: is.text,
  /** False if observe-only mode let the reading pass. */
  rejects: is.boolean,
  /** Its message could not be read on arrival. A release made the row, and no gate counted it. */
  wasUnreadable: is.boolean.optional(),
  /** In place of the row's, for as long as the reading stays rejected. */
  keptDays: is.number.optional(),
});

/** What a reading has both as a row and on its way to users. */
export const readingFields = z.object({
  /** Follows from the device, the time and the values, so every copy of a reading has the same. */
  key: is.text,
  device: is.textOrNull,
  /** In milliseconds since 1970: by the device's clock, or the receive time where it sent none. */
  time: is.number,
  receivedAt: is.number,
  /** Its position in its message. */
  index: is.number,
  /** The partition that it resembles most. A rejected reading lies there too. */
  partition: is.text,
  /** The sender's own id. */
  id: is.text.optional(),
  tags: is.tags.optional(),
  score: is.numberOrNull,
  /** Every value as it was read, bad ones too. */
  values: is.valuesByName,
  units: is.unitsByName.optional(),
});

export const rowSchema = readingFields.extend({
  /** The key that users were given, if an earlier release stored the reading under another. */
  knownAs: is.text.optional(),
  topic: is.text,
  /** The partition that it was sent to. */
  home: is.textOrNull,
  /** At most one for each variable. */
  findings: is.list(rowFinding).optional(),
  objection: objection.optional(),
  /** Counted from its arrival. Absent: for ever. */
  keptDays: is.number.optional(),
});

/**
 * A reading as it arrived, with what the gate then found. A row never changes. What people say of
 * it later is an annotation, and `resolve` puts the two together.
 */
export type Row = is.Of<typeof rowSchema>;
export type RowFinding = is.Of<typeof rowFinding>;
export type Objection = is.Of<typeof objection>;
export type Values = Readonly<Record<string, Value>>;

/** A variable's name can be that of anything that every object has, such as `constructor`. */
export function valueIn(values: Values | undefined, name: string): Value {
  return values && Object.hasOwn(values, name) ? values[name] : null;
}

export function markOn<Own extends Mark>(
  marks: readonly Own[] | undefined,
  variable: string,
): Own | undefined {
  return marks?.find((mark) => mark.variable === variable);
}

/** By time. Readings of one time come device by device, each device's in the order of arrival. */
export function inTimeOrder(a: Row, b: Row): number {
  return (
    a.time - b.time ||
    compareText(a.device ?? '', b.device ?? '') ||
    a.receivedAt - b.receivedAt ||
    a.index - b.index ||
    compareText(a.key, b.key)
  );
}
