import { LIMITS } from '../../limits.js';
import { splitJson } from './splitter.js';
import { encodeText, isList, isObject, isScalar, parseJson } from './json.js';
import { Problem } from '../problem.js';
import type { DialectRegistry } from '../dialects/registry.js';
import { trim } from '../values/text.js';

/** One thing that a message holds: its whole body, or one element of a batch. */
export interface Element {
  readonly json: unknown;
  /** The element as it was sent. */
  readonly bytes: () => Uint8Array;
}

const decoder = new TextDecoder('utf-8', { fatal: true });

/** Parses a message's body, and takes a batch apart so that one bad element fails alone. */
export function readBody(payload: Uint8Array, dialects: DialectRegistry): Element[] | Problem {
  if (payload.length > LIMITS.payloadBytes) {
    return new Problem('too-large', `the payload is over ${LIMITS.payloadBytes} bytes`);
  }
  let text: string;
  try {
    text = trim(decoder.decode(payload));
  } catch {
    return new Problem('malformed', 'the payload is not UTF-8 text');
  }
  if (text === '') return new Problem('malformed', 'the payload is empty');

  const json = parseJson(text);
  if (json instanceof Problem) return objectsInSequence(text) ?? json;
  if (!isBatch(json, dialects)) return [{ json, bytes: () => payload }];

  let texts: string[] | undefined;
  return json.map((element, index) => ({
    json: element,
    bytes() {
      texts ??= splitJson(text.slice(1));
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
  const elements: Element[] = [];
  for (const piece of splitJson(text)) {
    const json = parseJson(piece);
    if (json instanceof Problem || !isObject(json)) return undefined;
    elements.push({ json, bytes: () => encodeText(piece) });
  }
  return elements;
}
