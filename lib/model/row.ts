import type { Finding } from './finding.js';
import type { Mark } from './mark.js';
import type { Tags } from './tags.js';
import type { WithUnits } from './units/recorded.js';
import type { Value } from './values.js';
import { compareText } from '../text.js';

/**
 * A reading as it arrived, with what the gate then found. A row never changes. What people say of
 * it later is an annotation, and `resolve` puts the two together.
 */
export interface Row extends WithUnits {
  /** Follows from the device, the time and the values, so every copy of a reading has the same. */
  readonly key: string;
  /** The key that users were given, if an earlier release stored the reading under another. */
  readonly knownAs?: string;
  readonly device: string | null;
  /** In milliseconds since 1970: by the device's clock, or the receive time where it sent none. */
  readonly time: number;
  readonly receivedAt: number;
  /** Its position in its message. */
  readonly index: number;
  readonly topic: string;
  /** The partition that it was sent to. */
  readonly home: string | null;
  /** The partition that it resembles most. A rejected reading lies there too. */
  readonly partition: string;
  /** The sender's own id. */
  readonly id?: string;
  readonly tags?: Tags;
  readonly score: number | null;
  /** Every value as it was read, bad ones too. */
  readonly values: Values;
  /** At most one for each variable. */
  readonly findings?: readonly RowFinding[];
  readonly objection?: Objection;
  /** Counted from its arrival. Absent: for ever. */
  readonly keptDays?: number;
}

export type Values = Readonly<Record<string, Value>>;

/** A finding has its explanation only if it keeps something out of the clean data. */
export interface RowFinding extends Mark, Partial<Pick<Finding, 'expected' | 'detail'>> {
  /** For a value that could not be read, the start of what was sent. */
  readonly sent?: Value;
}

/** What was held against a whole reading. */
export interface Objection {
  readonly reason: string;
  readonly detail: string;
  /** False if observe-only mode let the reading pass. */
  readonly rejects: boolean;
  /** Its message could not be read on arrival. A release made the row, and no gate counted it. */
  readonly wasUnreadable?: boolean;
  /** In place of the row's, for as long as the reading stays rejected. */
  readonly keptDays?: number;
}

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
