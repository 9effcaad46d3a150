import { count } from '../../../domain/wording.js';
import { WeirError } from '../../../errors.js';
import { isList, isScalar } from '../../../payloads/json/json.js';

/** Parsed, a value takes some 50 bytes however short its text, so a limit on length is not enough. */
const MOST_VALUES = 5_000_000;
/** Data has more keys and values than it has arrays and objects to hold them. */
const MOST_EMPTY = 100_000;
/** In characters. A shorter record is harmless, whatever it holds. */
export const LARGE_RECORD = 2 * MOST_EMPTY;

/** Refuses JSON that would take too much memory, without parsing it. */
export function refuseCrowded(name: string, text: string): void {
  if (text.length < LARGE_RECORD) return;
  let values = 0;
  let empty = 0;
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?(?:\s*:)?|[[{]|[\w.+-]+/gs)) {
    empty = Math.max(0, empty + (token === '[' || token === '{' ? 1 : -1));
    if (!token.endsWith(':')) values++;
    if (values <= MOST_VALUES && empty <= MOST_EMPTY) continue;
    const excess =
      empty > MOST_EMPTY
        ? `${count(MOST_EMPTY)} empty arrays or objects`
        : `${count(MOST_VALUES)} values`;
    throw new WeirError(
      `${name} has a JSON record with more than ${excess}. Save it as JSON Lines, with one reading on each line.`,
    );
  }
}

export function longestListOfValues(json: unknown): number {
  if (isScalar(json)) return 0;
  const items: readonly unknown[] = isList(json) ? json : Object.values(json as object);
  if (isList(json) && items.every(isScalar)) return items.length;
  return items.reduce<number>((longest, item) => Math.max(longest, longestListOfValues(item)), 0);
}
