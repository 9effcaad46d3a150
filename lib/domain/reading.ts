/** Numeric: a finite number. Ordinal and nominal: text. Binary: a boolean. Missing: null. */
export type Value = number | string | boolean | null;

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
}

export type Verdict = Accepted | Refused;

export function invalid({ reason, detail }: Pick<Unreadable, 'reason' | 'detail'>): Refused {
  return { verdict: 'invalid', partition: null, score: null, reason, detail };
}
