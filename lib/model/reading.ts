import type { Finding, Label } from './finding.js';
import type { Value } from './values.js';

export type { Value };

/** What one device measured at one moment. */
export interface Reading {
  /** Readings without a device are unrelated to each other, and no history is used. */
  readonly device: string | null;
  /** By the device's own clock, in milliseconds since 1970. */
  readonly time: number | null;
  /** The sender's own identifier, by which a resend is recognised. */
  readonly id?: string;
  /** One for each configured variable, in the configured order and unit. */
  readonly values: readonly Value[];
  /**
   * What was known about single values before the gate saw them. A value that could not be read has
   * the reason `unreadable`, and is null in `values`. One that its sender marked has `sender`.
   */
  readonly inputFindings?: readonly Finding[];
  /** Text from the topic or the payload, such as a site's name. It is stored, and not judged. */
  readonly tags?: Tags;
}

export type Tags = Readonly<Record<string, string>>;

/** Whether `tags` has each of the `wanted` ones, with the same value. */
export function hasTags(tags: Tags = {}, wanted: Tags = {}): boolean {
  return Object.entries(wanted).every(([name, value]) => tags[name] === value);
}

export interface LabelledReading extends Reading {
  /** What people have said of each of its values. */
  readonly labels?: readonly Label[];
}

/** Input that could not be read as a reading. */
export interface Unreadable {
  readonly device: string | null;
  readonly time: number | null;
  /** A short stable code, such as `malformed`. */
  readonly reason: string;
  /** What is wrong, in words. */
  readonly detail: string;
}

export function isReading(input: Reading | Unreadable): input is Reading {
  return 'values' in input;
}

export interface Accepted {
  readonly verdict: 'accepted';
  readonly partition: string;
  /** Larger for a more unusual reading; null where none was computed. */
  readonly score: number | null;
  /** In observe-only mode, why the reading would have been rejected; otherwise null. */
  readonly reason: string | null;
  readonly detail: string | null;
  /** At most one for each variable. Every verdict that the gate gives has the list. */
  readonly findings?: readonly Finding[];
}

export interface Refused {
  /** `rejected` is well formed but does not fit; `invalid` cannot be read. */
  readonly verdict: 'rejected' | 'invalid';
  readonly partition: null;
  readonly score: number | null;
  /** A short stable code, such as `outlier`. */
  readonly reason: string;
  /** Which variable, its value and what was expected, in the user's units. */
  readonly detail: string;
  readonly findings?: readonly Finding[];
}

export type Verdict = Accepted | Refused;

export function invalid({ reason, detail }: Pick<Unreadable, 'reason' | 'detail'>): Refused {
  return { verdict: 'invalid', partition: null, score: null, reason, detail, findings: [] };
}

/** Without an id, or a device and a time, a copy cannot be told from a new reading of the same values. */
export function isIdentifiable(input: Reading | Unreadable): boolean {
  return (
    (isReading(input) && input.id !== undefined) || (input.device !== null && input.time !== null)
  );
}
