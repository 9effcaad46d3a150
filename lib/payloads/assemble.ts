import type { Reading, Unreadable, Value } from '../domain/reading.js';
import { Problem } from './problem.js';

/** The parts of a reading, each of which may have failed. */
export interface ReadingParts {
  readonly device: string | null | Problem;
  readonly time: number | null | Problem;
  readonly id?: string | null | Problem;
  readonly values: readonly (Value | Problem)[];
}

/** Makes a reading of its parts, or reports the first that failed. It needs at least one value. */
export function assemble(parts: ReadingParts): Reading | Unreadable {
  const device = parts.device instanceof Problem ? null : parts.device;
  const time = parts.time instanceof Problem ? null : parts.time;
  const problem =
    [parts.device, parts.time, parts.id].find(isProblem) ?? parts.values.find(isProblem);
  if (problem) return { device, time, ...problem };
  const values = parts.values as readonly Value[];
  if (values.every((value) => value === null)) return { device, time, ...NO_VALUES };
  // Some firmware calls its device `id`, which would make every reading a resend of the first.
  if (typeof parts.id !== 'string' || parts.id === device) return { device, time, values };
  return { device, time, id: parts.id, values };
}

const NO_VALUES = new Problem('no-values', 'none of the variables has a value');

export function isProblem(value: unknown): value is Problem {
  return value instanceof Problem;
}
