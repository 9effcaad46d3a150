import { LIMITS } from '../../../limits.js';
import type { Tags } from '../../../model/reading.js';
import { isScalar, writeJson } from '../json/json.js';
import { INPUT_LIMITS } from '../limits.js';
import { Problem, quote } from '../problem.js';
import { withoutUnit } from './quantity.js';
import { trim } from '../../../text.js';

/**
 * Reads a name or a category. Blank is null. A unit is passed over, since one that is given for a
 * whole reading comes with each of its fields.
 * @param what Names the value in a problem.
 */
export function readText(
  what: string,
  sent: unknown,
  maxLength: number = LIMITS.nameLength,
): string | null | Problem {
  const input = withoutUnit(sent);
  if (input === undefined || input === null) return null;
  if (!isScalar(input) || input === Infinity || input === -Infinity) {
    return new Problem('bad-value', `${what} ${quote(input)} is not text`);
  }
  const text = trim(hexadecimalIn(input) ?? `${input as string | number | boolean}`).normalize();
  if (text.length > maxLength) {
    return new Problem('too-large', `${what} ${quote(text)} is over ${maxLength} characters`);
  }
  if (/[\p{Cs}\ufffd]/u.test(text)) {
    return new Problem('bad-value', `${what} ${quote(text)} has damaged characters`);
  }
  return text === '' ? null : text;
}

/** Reads tags from their names and values. A blank one is left out, and a list or object is kept as JSON. */
export function readTags(sent: Iterable<readonly [string, unknown]>): Tags | Problem {
  const tags: [name: string, text: string][] = [];
  let length = 0;
  for (const [name, field] of sent) {
    const value = withoutUnit(field);
    if (value instanceof Problem || name === '__proto__') continue;
    const text = readText(name, isScalar(value) ? value : writeJson(value), Infinity);
    if (typeof text !== 'string' || readText('tag', name) !== name) continue;
    tags.push([name, text]);
    length += name.length + text.length;
  }
  if (length <= INPUT_LIMITS.tagsLength) return Object.fromEntries(tags);
  return new Problem(
    'too-large',
    `the tags have over ${INPUT_LIMITS.tagsLength} characters in all`,
  );
}

/**
 * A string of bytes is carried as `h'0866'`, which is how CBOR's diagnostic notation writes it.
 * That is no number and no time, even after it has been kept in the quarantine as JSON.
 */
export function bytesAsText(bytes: Uint8Array): string {
  return `h'${Buffer.from(bytes).toString('hex')}'`;
}

/** As a name, bytes are an address or a serial number, which people write in hexadecimal. */
export function hexadecimalIn(sent: unknown): string | undefined {
  return typeof sent === 'string' ? /^h'([\da-f]*)'$/.exec(sent)?.[1] : undefined;
}
