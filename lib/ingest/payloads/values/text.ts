import { LIMITS } from '../../../limits.js';
import { isScalar } from '../json/json.js';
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

/** Reads tags from their names and values. One that is blank, too long or not text is left out. */
export function readTags(sent: Iterable<readonly [string, unknown]>): Record<string, string> {
  const tags = [...sent].flatMap(([name, value]) => {
    const text = readText(name, value);
    const isName = readText('tag', name) === name && name !== '__proto__';
    return isName && typeof text === 'string' ? [[name, text] as const] : [];
  });
  return Object.fromEntries(tags.slice(0, LIMITS.tags));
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
