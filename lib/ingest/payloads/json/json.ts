import { INPUT_LIMITS } from '../limits.js';
import { Problem, quote } from '../problem.js';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

export function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null;
}

/** The value at a path such as `a.b[0]` or `a.b.0`. A key may have dots of its own, as `PM2.5` has. */
export function valueAt(json: unknown, path: string): unknown {
  if (isScalar(json)) return undefined;
  const holder = json as JsonObject;
  if (Object.hasOwn(holder, path)) return holder[path];
  const dotted = path.replace(/\[(\d+)\]/g, '.$1').replace(/^\./, '');
  for (let dot = dotted.indexOf('.'); dot >= 0; dot = dotted.indexOf('.', dot + 1)) {
    const key = dotted.slice(0, dot);
    const found = Object.hasOwn(holder, key)
      ? valueAt(holder[key], dotted.slice(dot + 1))
      : undefined;
    if (found !== undefined) return found;
  }
  return Object.hasOwn(holder, dotted) ? holder[dotted] : undefined;
}

const LONG_INTEGER = /[:,[]\s*\d{16,20}\s*[,\]}]/;

/** Parses JSON, or gives a Problem. It also accepts trailing commas, and a bare `nan` or `inf`. */
export function parseJson(text: string): unknown {
  let value = LONG_INTEGER.test(text) ? undefined : parseStrictly(text);
  if (value === undefined) value = parseStrictly(text.replace(TOKEN, repair));
  if (value === undefined) return new Problem('malformed', `${quote(text)} is not JSON`);
  return withinLimits(value);
}

/** The value, or a Problem if it nests too deeply or has too long a path. */
export function withinLimits(value: unknown): unknown {
  return excessIn(value, INPUT_LIMITS.nesting, INPUT_LIMITS.pathLength) ?? value;
}

function parseStrictly(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A string (matched so that its inside is left alone), a bare word, or a trailing comma. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[\w.+-]+|(?<=[^\s,[{]),(?=\s*[\]}])/gs;

function repair(token: string): string {
  if (token === ',') return '';
  if (/^-?nan$/i.test(token)) return 'null';
  if (/^[+-]?inf(inity)?$/i.test(token)) return token.startsWith('-') ? '-1e999' : '1e999';
  // Rounding a long serial number to a double would merge two devices, or two readings' ids.
  if (/^[1-9]\d{15,19}$/.test(token) && String(Number(token)) !== token) return `"${token}"`;
  return token;
}

const TOO_DEEP = new Problem(
  'too-large',
  `the JSON nests more than ${INPUT_LIMITS.nesting} levels deep`,
);
const TOO_LONG = new Problem(
  'too-large',
  `the JSON has a path of more than ${INPUT_LIMITS.pathLength} characters`,
);

/** The problem, if a value nests too deeply or has too long a path. */
function excessIn(value: unknown, levels: number, pathLength: number): Problem | undefined {
  if (pathLength < 0) return TOO_LONG;
  if (isScalar(value)) return undefined;
  if (levels === 0) return TOO_DEEP;
  for (const key in value as JsonObject) {
    const excess = excessIn((value as JsonObject)[key], levels - 1, pathLength - key.length);
    if (excess) return excess;
  }
  return undefined;
}

const encoder = new TextEncoder();

export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Like `JSON.stringify`, but writes infinity as text, since `null` would be read back as missing. */
export function writeJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'number' && !Number.isFinite(item) ? String(item) : item,
  );
}
