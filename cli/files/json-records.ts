import { WeirError } from '../../lib/errors.js';
import { isBatch } from '../../lib/payloads/body.js';
import { JsonSplitter, splitJson } from '../../lib/payloads/json-splitter.js';
import { parseJson } from '../../lib/payloads/json.js';
import { INPUT_LIMITS } from '../../lib/payloads/limits.js';
import { isSenml } from '../../lib/payloads/senml.js';
import { trim } from '../../lib/payloads/text.js';
import { count } from '../terminal.js';
import type { Pass } from './bytes.js';
import { isComment } from './delimited.js';
import type { TextFile } from './text.js';

export interface JsonRecord {
  /** Its line in JSON Lines, or its position in a document, from 1. */
  readonly line: number;
  readonly text: string;
  /** What `text` parses to, or a Problem. */
  readonly json: unknown;
}

export type JsonRecords = (pass: Pass) => AsyncIterable<JsonRecord[]>;

/** The records of a JSON or JSON Lines file, or undefined if `head` is the start of neither. */
export function jsonRecords(file: TextFile, head: string): JsonRecords | undefined {
  const lines = head
    .split(/[\r\n]+/)
    .map(trim)
    .filter((line) => line !== '' && !isComment(line));
  const whole = lines.filter((line) => /^(\{.*\}|\[[^a-z].*\]),?$/is.test(line));
  const opensDocument =
    /^(\{\s*("|$)|\[\s*([[{\]]|$))/.test(lines.at(0) ?? '') && lines[0] !== whole[0];
  // The first line of JSON Lines may be cut short, as any other may.
  const isCutShort = opensDocument && lines[0].startsWith('{') && !/[{[,]$/.test(lines[0]);
  if (
    whole.length > 0 &&
    whole.length >= (lines.length - 1) / 3 &&
    (!opensDocument || isCutShort)
  ) {
    return (pass) => lineRecords(file, pass);
  }
  return opensDocument ? (pass) => documentRecords(file, head.indexOf(lines[0]), pass) : undefined;
}

async function* lineRecords(file: TextFile, pass: Pass): AsyncGenerator<JsonRecord[]> {
  let line = 0;
  for await (const lines of file.lines(pass)) {
    const records: JsonRecord[] = [];
    for (const written of lines) {
      line++;
      const text = trim(written).replace(/(?<=[}\]]),$/, '');
      if (text === '' || text === '[]' || isComment(text)) continue;
      const json = parseJson(text);
      if (!isBatch(json)) records.push({ line, text, json });
      else
        splitJson(text.slice(1)).forEach((text, i) => records.push({ line, text, json: json[i] }));
    }
    yield records;
  }
}

/** One array, which is streamed, or objects one after another. */
async function* documentRecords(
  file: TextFile,
  start: number,
  pass: Pass,
): AsyncGenerator<JsonRecord[]> {
  let line = 0;
  // A SenML record means nothing without those before it, so a pack is one record.
  let pack: string[] | undefined;
  let packLength = 0;
  for await (const texts of documentValues(file, start, pass)) {
    if (line === 0 && !pack && isSenml(texts.slice(0, 2).map(parseJson))) pack = [];
    if (!pack) yield texts.map((text) => ({ line: ++line, text, json: parseJson(text) }));
    for (const text of pack ? texts : []) {
      pack?.push(text);
      refuseLong(file, (packLength += text.length));
    }
  }
  const text = pack && `[${pack.join(',')}]`;
  if (text) yield [{ line: 1, text, json: parseJson(text) }];
}

async function* documentValues(
  file: TextFile,
  start: number,
  pass: Pass,
): AsyncGenerator<string[]> {
  const splitter = new JsonSplitter();
  let skip = start;
  let isOpen = false;
  for await (const chunk of file.chunks(pass)) {
    let text = chunk.slice(skip);
    skip = Math.max(0, skip - chunk.length);
    if (!isOpen && text !== '') [isOpen, text] = [true, text.replace(/^\[/, '')];
    yield splitter.push(text);
    refuseLong(file, splitter.held);
  }
  yield splitter.end().filter((text) => !isComment(text) && trim(text) !== '');
}

function refuseLong(file: TextFile, length: number): void {
  if (length <= INPUT_LIMITS.recordLength) return;
  throw new WeirError(
    `${file.name} has a JSON value of more than ${count(INPUT_LIMITS.recordLength)} characters. Save it as JSON Lines, or as one array of readings.`,
  );
}
