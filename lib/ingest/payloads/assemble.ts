import type { Variable } from '../../config/variables.js';
import type { Finding } from '../../model/finding.js';
import type { Reading, Tags, Unreadable, Value } from '../../model/reading.js';
import { writeJson } from './json/json.js';
import { isProblem, Problem, shorten } from './problem.js';
import type { SenderMark } from './samples/marks.js';
import { Quantity } from './values/quantity.js';

/** The parts of a reading, each of which may have failed. The lists follow the variables' order. */
export interface ReadingParts {
  readonly device: string | null | Problem;
  readonly time: number | null | Problem;
  readonly id?: string | null | Problem;
  readonly values: readonly (Value | Problem)[];
  /** What each value was read from. The finding about an unreadable one quotes it. */
  readonly sent?: readonly unknown[];
  readonly marks?: readonly (SenderMark | undefined)[];
  /** A missing value that is marked bad was withheld, as in an export, and keeps its finding. */
  readonly hasWithheld?: boolean;
  readonly tags?: Tags | Problem;
}

/**
 * Makes a reading of its parts, or reports the first that failed. A value that failed becomes null
 * with a finding, as long as another is left.
 */
export function assemble(
  parts: ReadingParts,
  variables: readonly Variable[],
): Reading | Unreadable {
  const device = parts.device instanceof Problem ? null : parts.device;
  const time = parts.time instanceof Problem ? null : parts.time;
  const problem = [parts.device, parts.time, parts.id].find(isProblem);
  if (problem) return { device, time, ...problem };
  const { tags } = parts;
  if (tags instanceof Problem) return { device, time, ...tags };

  const failed = parts.values.find(isProblem);
  const values = failed
    ? parts.values.map((value) => (isProblem(value) ? null : value))
    : (parts.values as readonly Value[]);
  if (values.every((value) => value === null)) return { device, time, ...(failed ?? NO_VALUES) };

  // Some firmware calls its device `id`, which would make every reading a resend of the first.
  const hasId = typeof parts.id === 'string' && parts.id !== device;
  let reading: Reading = hasId ? { device, time, id: parts.id, values } : { device, time, values };
  const inputFindings = failed || parts.marks ? findingsIn(parts, variables) : [];
  if (inputFindings.length > 0) reading = { ...reading, inputFindings };
  return tags && Object.keys(tags).length > 0 ? { ...reading, tags } : reading;
}

const NO_VALUES = new Problem('no-values', 'none of the variables has a value');

/** The finding about the first of a reading's values that could not be read, if there is one. */
export function firstUnreadable({ inputFindings }: Reading): Finding | undefined {
  return inputFindings?.find(({ reason }) => reason === 'unreadable');
}

function findingsIn(parts: ReadingParts, variables: readonly Variable[]): Finding[] {
  const { values, sent, marks, hasWithheld } = parts;
  return values.flatMap((value, index): Finding | [] => {
    const about = { variable: variables[index].name, expected: null };
    if (isProblem(value)) {
      const quoted = { value: startOf(sent?.[index]), detail: value.detail };
      return { ...about, quality: 'bad', reason: 'unreadable', ...quoted };
    }
    const mark = marks?.[index];
    if (!mark || (value === null && !(hasWithheld && mark.quality === 'bad'))) return [];
    const detail = `${about.variable} ${mark.detail}`;
    return { ...about, quality: mark.quality, reason: 'sender', value, detail };
  });
}

/** The start of what was sent, as text. */
function startOf(sent: unknown): string | null {
  if (sent === undefined || isProblem(sent)) return null;
  if (sent instanceof Quantity) {
    return shorten(sent.shared ? `${startOf(sent.value)}` : `${startOf(sent.value)} ${sent.unit}`);
  }
  return shorten(typeof sent === 'object' ? writeJson(sent) : `${sent as string | number}`);
}
