import type { Value } from './reading.js';

/** Something that the gate holds against one value of a reading. */
export interface Finding {
  readonly variable: string;
  /** A `suspect` value is unusual. A `bad` one breaks a rule. */
  readonly quality: 'suspect' | 'bad';
  /** A short stable code, such as `range`. */
  readonly reason: string;
  readonly value: Value;
  /** The band that the value should have been in, in its own unit. Null where there is none. */
  readonly expected: readonly [low: number, high: number] | null;
  /** All of this in words. */
  readonly detail: string;
}
