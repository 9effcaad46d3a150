import { LIMITS } from '../../../limits.js';
import type { DialectRegistry } from '../dialects/registry.js';
import { Problem } from '../problem.js';
import type { Sample } from '../samples/sample.js';
import { trim } from '../../../text.js';
import { encodeText, isList, isObject, isScalar, parseJson, writeJson } from './json.js';
import { splitJson } from './splitter.js';

/** One thing that a message holds: its whole body, or one element of a batch. */
export interface Element {
  /** A Problem if this element alone could not be parsed. */
  readonly json: unknown;
  /** For a format that no dialect need read. */
  readonly samples?: readonly Sample[];
  /** It has another purpose than to carry values, so having none is no fault. */
  readonly mayBeEmpty?: boolean;
  /** The element as it was sent. */
  readonly bytes: () => Uint8Array;
}

const decoder = new TextDecoder('utf-8', { fatal: true });

export function sizeProblem({ length }: Uint8Array): Problem | undefined {
  if (length <= LIMITS.payloadBytes) return undefined;
  return new Problem('too-large', `the payload is over ${LIMITS.payloadBytes} bytes`);
}

/** Drops a byte-order mark, and the spaces and NULs that end the text. */
export function payloadText(payload: Uint8Array): string | Problem {
  try {
    return trim(decoder.decode(payload)) || new Problem('malformed', 'the payload is empty');
  } catch {
    return new Problem('malformed', 'the payload is not UTF-8 text');
  }
}

/** The elements of what was parsed from bytes that are not JSON. Those of a batch are kept as JSON. */
export function elementsOf(
  json: unknown,
  payload: Uint8Array,
  dialects: DialectRegistry,
): Element[] {
  if (!isBatch(json, dialects)) return [{ json, bytes: () => payload }];
  return json.map((element) => ({ json: element, bytes: () => encodeText(writeJson([element])) }));
}

/**
 * Parses a message's JSON, and takes a batch apart so that one bad element fails alone.
 * @param text The payload, decoded.
 */
export function jsonElements(
  text: string,
  payload: Uint8Array,
  dialects: DialectRegistry,
): Element[] | Problem {
  const json = parseJson(text);
  if (json instanceof Problem) return objectsInSequence(text) ?? json;
  if (!isBatch(json, dialects)) return [{ json, bytes: () => payload }];

  let texts: string[] | undefined;
  return json.map((element, index) => ({
    json: element,
    bytes() {
      texts ??= splitJson(text.slice(1)).values;
      // An inner array keeps its outer brackets, or it would be split as a batch when read again.
      return encodeText(isList(element) ? `[${texts[index]}]` : texts[index]);
    },
  }));
}

/** An array is a batch unless it is one reading's values, or a dialect reads it whole. */
export function isBatch(json: unknown, dialects: DialectRegistry): json is readonly unknown[] {
  return isList(json) && !json.every(isScalar) && !dialects.isPack(json);
}

/** JSON Lines in one message, as Telegraf sends a batch. */
function objectsInSequence(text: string): Element[] | undefined {
  if (!text.startsWith('{') || !text.endsWith('}')) return undefined;
  const { values, rest } = splitJson(text);
  const elements = values.map((one) => ({ json: parseJson(one), bytes: () => encodeText(one) }));
  const areObjects = elements.every(({ json }) => isObject(json) && !(json instanceof Problem));
  return areObjects && rest === '' ? elements : undefined;
}
