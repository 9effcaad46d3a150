/** Every check. A value gets the gravest finding, and among equals the first, limits before learned checks. */
import type { Check, Observation, SentValue } from './check.js';
import { counter } from './faults/counter.js';
import { deviceFault } from './faults/device-fault.js';
import { drift } from './faults/drift.js';
import { dropout } from './faults/dropout.js';
import { implausible } from './faults/implausible.js';
import { noisy } from './faults/noisy.js';
import { shift } from './faults/shift.js';
import { spike } from './faults/spike.js';
import { stuck } from './faults/stuck.js';
import { flatLine } from './limits/flat-line.js';
import { range } from './limits/range.js';
import { required } from './limits/required.js';

/** What the user configured. These hold whatever the statistics say. */
export const LIMITS: readonly Check<SentValue>[] = [required, range, flatLine];

/** The checks that learn from each sensor's own past and from its peers. Benchmarks show their names. */
export const LEARNED: Readonly<Record<string, Check<Observation>>> = {
  counter,
  stuck,
  shift,
  spike,
  dropout,
  implausible,
  noisy,
  'device-fault': deviceFault,
  drift,
};
