import { count } from '../../../../model/wording.js';
import { WeirError } from '../../../../errors.js';
import { DIALECTS } from '../../../payloads/dialects/index.js';
import { isBatch } from '../../../payloads/json/elements.js';
import { parseJson } from '../../../payloads/json/json.js';
import { splitJson } from '../../../payloads/json/splitter.js';
import { INPUT_LIMITS } from '../../../payloads/limits.js';
import { trim } from '../../../../text.js';
import type { Pass } from '../input/bytes.js';
import { HEAD_LENGTH, isComment, type TextFile } from '../input/text.js';

export interface JsonRecord {
  /** Its line in JSON Lines, or its position in a document, from 1. */
  readonly line: number;
  readonly text: string;
  /** What `text` parses to, or a Problem. */
  readonly json: unknown;
}

export type JsonRecords = (pass: Pass) => AsyncIterable<JsonRecord[]>;

/** Parsed, a value takes some 50 bytes however short its text, so a limit on length is not enough. */
const MOST_VALUES = 5_000_000;
/** In characters. A shorter record is harmless, whatever it holds. */
export const LARGE_RECORD = 200_000;

/** The records of a JSON or JSON Lines file, or undefined if it is neither. */
export function jsonRecords(file: TextFile, dialects = DIALECTS): JsonRecords | undefined {
  function refuse(excess: string): never {
    const remedy = 'Save it as JSON Lines, with one reading on each line';
    throw new WeirError(`${file.name} has a JSON record with more than ${excess}. ${remedy}.`);
  }

  function refuseLong(text: string): string {
    const limit = INPUT_LIMITS.recordLength;
    return text.length > limit ? refuse(`${count(limit)} characters`) : text;
  }

  function parse(text: string): unknown {
    if (text.length < LARGE_RECORD) return parseJson(text);
    let [values, empty] = [0, 0];
    for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?(?:\s*:)?|[[{]|[\w.+-]+/gs)) {
      // Data has more keys and values than it has arrays and objects to hold them.
      empty = Math.max(0, empty + (token === '[' || token === '{' ? 1 : -1));
      if (empty > LARGE_RECORD / 2) refuse(`${count(LARGE_RECORD / 2)} empty arrays or objects`);
      if (!token.endsWith(':') && ++values > MOST_VALUES) refuse(`${count(MOST_VALUES)} values`);
    }
    return parseJson(text);
  }

  function recordsIn(written: string, line: number): JsonRecord | JsonRecord[] {
    const text = trim(written).replace(/(?<=[}\]]),$/, '');
    if (text === '' || text === '[]' || isComment(text)) return [];
    const json = parse(text);
    if (!isBatch(json, dialects)) return { line, text, json };
    return splitJson(text.slice(1)).values.map((text, index) => ({
      line,
      text,
      json: json[index],
    }));
  }

  async function* fromLines(pass: Pass): AsyncGenerator<JsonRecord[]> {
    let line = 0;
    for await (const lines of file.lines(pass)) {
      yield lines.flatMap((text) => recordsIn(text, ++line));
    }
  }

  /** The text of each value in one array, or of objects one after another. */
  async function* valuesOfDocument(pass: Pass): AsyncGenerator<string[]> {
    let skip = file.head.indexOf(first) + Number(first.startsWith('['));
    let [held, unended] = ['', 0];
    for await (const chunk of file.chunks(pass)) {
      held += chunk.slice(skip);
      skip = Math.max(0, skip - chunk.length);
      // A long value is searched for its end only when its text has doubled, which keeps the time linear.
      if (held.length < 2 * unended) continue;
      const { values, rest } = splitJson(held);
      [held, unended] = [rest, refuseLong(rest).length];
      yield values.map(refuseLong);
    }
    const { values, rest } = splitJson(held);
    yield [...values, rest].filter((text) => !isComment(text) && trim(text)).map(refuseLong);
  }

  async function* fromDocument(pass: Pass): AsyncGenerator<JsonRecord[]> {
    // An array that a dialect reads whole, such as a SenML pack, is gathered into one record.
    let [line, pack] = [0, ''];
    for await (const texts of valuesOfDocument(pass)) {
      const isPack = pack !== '' || (line === 0 && dialects.isPack(texts.slice(0, 2).map(parse)));
      if (isPack) pack = refuseLong(pack + texts.map((text) => `,${text}`).join(''));
      else yield texts.flatMap((text) => recordsIn(text, ++line));
    }
    if (pack) yield [recordsIn(`[${pack.slice(1)}]`, 1)].flat();
  }

  const lines = file.head
    .split(/[\r\n]+/)
    .map(trim)
    .filter((line) => line && !isComment(line));
  const [first = '', second = ''] = lines;
  const isWhole = (line: string, index: number): boolean =>
    /^(\{.*\}|\[[^a-z].*\]),?$/is.test(line) &&
    (index < lines.length - 1 || file.head.length < HEAD_LENGTH);
  const opensDocument = /^(\{\s*("|$)|\[\s*([[{\]]|$))/.test(first) && !isWhole(first, 0);
  // The first line of JSON Lines may be cut short, as any other may.
  const isCutShort = /^\{.*[^[]$/.test(first) && second.startsWith('{');
  if (opensDocument && !isCutShort) return fromDocument;
  return lines.filter(isWhole).length >= Math.max(1, (lines.length - 1) / 3)
    ? fromLines
    : undefined;
}
