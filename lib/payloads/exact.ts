import type { Config } from '../config/config.js';
import type { Reading, Unreadable } from '../domain/reading.js';
import { encodeText, isObject, type JsonObject } from './json.js';

/**
 * Weir's own payload form, for readings that have been read already. No path, missing-value code
 * or guess at a time's unit applies to it. The marker's value is the form's version.
 */
const MARKER = '$weir';

/** Short enough to fit in a message even if every character has to be escaped. */
const UNREADABLE_TEXT_LENGTH = 20_000;

export function isExact(json: unknown): json is JsonObject {
  return isObject(json) && json[MARKER] === 1;
}

/** A payload that the decoder turns back into exactly these readings. */
export function encodeReadings(
  config: Pick<Config, 'variables'>,
  readings: readonly Reading[],
): Uint8Array {
  const elements = readings.map(({ device, time, id, values }) => ({
    [MARKER]: 1,
    device,
    time,
    id,
    values: Object.fromEntries(config.variables.map(({ name }, index) => [name, values[index]])),
  }));
  return encodeText(JSON.stringify(elements));
}

/** A payload that takes a file's unreadable row to the quarantine with its own reason and text. */
export function encodeUnreadable(row: Unreadable & { readonly text: string }): Uint8Array {
  const { device, time, reason, detail } = row;
  const text = row.text.slice(0, UNREADABLE_TEXT_LENGTH);
  return encodeText(JSON.stringify({ [MARKER]: 1, device, time, reason, detail, text }));
}
