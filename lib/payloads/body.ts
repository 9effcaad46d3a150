import { LIMITS } from '../limits.js';
import { splitJson } from './json-splitter.js';
import { encodeText, isList, isObject, isScalar, parseJson } from './json.js';
import { Problem } from './problem.js';
import { isSenml } from './senml.js';
import { trim } from './text.js';

/** One thing that a message holds: its whole body, or one element of a batch. */
export interface Element {
  readonly json: unknown;
  /** The element as it was sent. */
  readonly bytes: () => Uint8Array;
}

const decoder = new TextDecoder('utf-8', { fatal: true });

/** Parses a message's body, and takes a batch apart so that one bad element fails alone. */
export function readBody(payload: Uint8Array): Element[] | Problem {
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
  if (!isBatch(json)) return [{ json, bytes: () => payload }];

  let texts: string[] | undefined;
  return json.map((element, index) => ({
    json: element,
    bytes() {
      texts ??= splitJson(text.slice(1));
      // Alone, an inner array would be taken for a batch of its own.
      return encodeText(isList(element) ? `[${texts[index]}]` : texts[index]);
    },
  }));
}

/** An array is a batch unless it is one reading's values, or a SenML pack. */
export function isBatch(json: unknown): json is readonly unknown[] {
  return isList(json) && !json.every(isScalar) && !isSenml(json);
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
