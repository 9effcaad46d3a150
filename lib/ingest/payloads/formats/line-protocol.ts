/** InfluxDB's line protocol: `measurement,tag=value field=1.5,other="text" 1767607200000000000`. */
import type { Element } from '../json/elements.js';
import { encodeText, type JsonObject } from '../json/json.js';
import { Problem, quote } from '../problem.js';

// A backslash escapes the next character, so each pattern can match in only one way.
const MEASUREMENT = /(?:[^\\, ]|\\.)+/;
const TAG = /,((?:[^\\,= ]|\\.)+)=((?:[^\\, ]|\\.)+)/g;
const FIELD = /((?:[^\\,= ]|\\.)+)=("(?:[^\\"]|\\.)*"|[^", ]+)/g;
const LINE = new RegExp(
  `^(?<name>${MEASUREMENT.source})(?<tags>(?:${TAG.source})*)` +
    ` +(?<fields>${FIELD.source}(?:,${FIELD.source})*)(?: +(?<timestamp>-?\\d{1,19}))?$`,
);

const NUMBER = /^[+-]?(?:\d+[iu]|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)$/;

/** One element for each line, so that a bad line fails alone. Blank lines and comments give none. */
export function readLines(text: string): Element[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => ({
      json: readLine(line) ?? new Problem('malformed', `${quote(line)} is not line protocol`),
      bytes: () => encodeText(line),
    }));
}

/** A line as Telegraf writes the same point in JSON, so that one dialect reads both. */
function readLine(line: string): JsonObject | undefined {
  const parts = LINE.exec(line)?.groups;
  if (!parts) return undefined;
  const pairs = (text: string, pair: RegExp, read: (value: string) => unknown): JsonObject =>
    Object.fromEntries(
      [...text.matchAll(pair)].map(([, key, value]) => [unescape(key), read(value)]),
    );
  return {
    name: unescape(parts.name),
    tags: pairs(parts.tags, TAG, unescape),
    fields: pairs(parts.fields, FIELD, fieldValue),
    timestamp: parts.timestamp,
  };
}

function unescape(name: string): string {
  return name.replace(/\\([,= \\])/g, '$1');
}

/** A bare word such as `nan` is not line protocol. It is passed on, and costs only its own value. */
function fieldValue(text: string): unknown {
  if (text.startsWith('"')) return text.slice(1, -1).replace(/\\(["\\])/g, '$1');
  if (NUMBER.test(text)) return Number.parseFloat(text);
  if (/^t(rue)?$/i.test(text)) return true;
  return /^f(alse)?$/i.test(text) ? false : text;
}
