/** What a device last sent for each of its variables. */
import type { Variable } from '../config/variables.js';
import { HOUR } from '../time.js';
import type { Value } from './reading.js';
import type { RecordedVerdict } from './recorded.js';
import { sensorKey } from './sensor.js';

/** How far ahead of Weir's clock a device's time is still believed. */
export const CLOCK_SKEW = HOUR;

/** `rejected`: nothing was held against this value, but its reading was rejected whole. */
export const QUALITIES = ['good', 'suspect', 'bad', 'rejected'] as const;

export interface TimedValue {
  /** Null for a value that could not be read. */
  readonly value: Value;
  readonly time: number;
  readonly quality: (typeof QUALITIES)[number];
}

export interface LastValue {
  /** The variable's `sensorKey`. */
  readonly key: number;
  readonly sent: TimedValue;
  /** The newest that the gate let pass, which may be `sent` itself. It can be suspect, and never bad. */
  readonly passed: TimedValue | null;
}

/** In the order of the variables, with null for one that was never sent. */
export type LastValues = readonly (LastValue | null)[];

export function lastValueOf(values: LastValues, variable: Variable): LastValue | null {
  const key = sensorKey(variable);
  return values.find((last) => last?.key === key) ?? null;
}

interface Sent {
  readonly values: readonly Value[];
  readonly time: number;
  readonly receivedAt: number;
}

/** A late reading replaces nothing that is newer, unless that is dated in the future. */
export function withReading(
  before: LastValues,
  variables: readonly Variable[],
  { values, time, receivedAt }: Sent,
  { reason, marks }: RecordedVerdict,
): LastValues {
  return variables.map((variable, i) => {
    const key = sensorKey(variable);
    const last = before[i]?.key === key ? before[i] : lastValueOf(before, variable);
    const mark = marks?.find((other) => other.variable === variable.name);
    if (values[i] === null && mark?.reason !== 'unreadable') return last;

    const quality = mark?.quality ?? (reason === null ? 'good' : 'rejected');
    const sent: TimedValue = { value: values[i], time, quality };
    const newer = (other?: TimedValue | null): TimedValue =>
      other && other.time > time && other.time <= receivedAt + CLOCK_SKEW ? other : sent;
    const hasPassed = reason === null && quality !== 'bad';
    return {
      key,
      sent: newer(last?.sent),
      passed: hasPassed ? newer(last?.passed) : (last?.passed ?? null),
    };
  });
}
