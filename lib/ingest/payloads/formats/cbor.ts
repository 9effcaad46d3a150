import { decode, Token, Tokenizer, Type, type DecodeOptions, type TagDecoder } from 'cborg';
import { isList, withinLimits } from '../json/json.js';
import { Problem } from '../problem.js';
import { bytesAsText } from '../values/text.js';
import { shortestFloat } from '../values/numbers.js';

/** SenML's labels in CBOR, which are the numbers from -6 up (RFC 8428, section 6). */
const SENML_LABELS = 'bs bv bu bt bn bver n u v vs vb s t ut vd'.split(' ');
const FIRST_SENML_LABEL = -6;

const DAY_SECONDS = 86_400;

/** The tags that make another number of their content (RFC 8949, section 3.4, and IANA's registry). */
const NUMBER_TAGS: Readonly<Record<string, (content: unknown) => number | bigint>> = {
  2: bignum,
  3: (bytes) => -1n - bignum(bytes),
  4: ofTwoIntegers((exponent, mantissa) => Number(`${mantissa}e${exponent}`)),
  5: ofTwoIntegers((exponent, mantissa) => Number(mantissa) * 2 ** Number(exponent)),
  30: ofTwoIntegers((numerator, denominator) => Number(numerator) / Number(denominator)),
  100: (days) => Number(days) * DAY_SECONDS,
};

/** The bytes in the largest double. */
const BIGNUM_BYTES = 128;

function bignum(bytes: unknown): bigint {
  if (bytes instanceof Uint8Array && bytes.length <= BIGNUM_BYTES) {
    return BigInt(`0x0${Buffer.from(bytes).toString('hex')}`);
  }
  throw new Error('The bignum is not a string of bytes that a number can hold.');
}

type Integer = number | bigint;

function ofTwoIntegers(combine: (a: Integer, b: Integer) => number): (content: unknown) => number {
  const isInteger = (item: unknown): item is Integer =>
    typeof item === 'bigint' || Number.isInteger(item);
  return (pair) => {
    if (isList(pair) && pair.length === 2 && pair.every(isInteger))
      return combine(pair[0], pair[1]);
    throw new Error('The fraction is not two integers.');
  };
}

/** Any other tag only says how its content is meant, as those of times do. */
function tagDecoder(tag: string): TagDecoder {
  return (content): unknown => (tag in NUMBER_TAGS ? NUMBER_TAGS[tag](content()) : content());
}

const OPTIONS: DecodeOptions = {
  useMaps: true,
  allowBigInt: true,
  coerceUndefinedToNull: true,
  tags: new Proxy({}, { get: (_, tag) => tagDecoder(String(tag)) }),
};

const FLOAT32_BYTES = 5;

/**
 * Reads a 32-bit float as the decimal that its sender meant. Half floats and whole numbers stay
 * exact, since encoders choose the shortest form that loses nothing: 21.0625 is not 21.06.
 */
class DecimalTokenizer extends Tokenizer {
  override next(): Token {
    const token = super.next();
    const isFloat32 = token.type === Type.float && token.encodedLength === FLOAT32_BYTES;
    if (!isFloat32 || Number.isSafeInteger(token.value)) return token;
    return new Token(Type.float, shortestFloat(token.value as number), FLOAT32_BYTES);
  }
}

/**
 * Parses CBOR (RFC 8949) into what the same message would be in JSON, or gives a Problem.
 * cborg does not read strings that are sent in chunks.
 */
export function cbor(payload: Uint8Array): unknown {
  try {
    const bytes = new Uint8Array(payload);
    const tokenizer = new DecimalTokenizer(bytes, OPTIONS);
    const item: unknown = decode(bytes, { ...OPTIONS, tokenizer });
    const isPack = isList(item) && item.some(hasSenmlName);
    return withinLimits(isPack ? item.map((record) => toJson(record, senmlLabel)) : toJson(item));
  } catch {
    // Nesting deep enough to overflow the stack ends here too.
    return new Problem('malformed', 'the payload is not CBOR');
  }
}

function hasSenmlName(record: unknown): boolean {
  if (!(record instanceof Map)) return false;
  return [...record].some(
    ([key, value]) => /^b?n$/.test(senmlLabel(key)) && typeof value === 'string',
  );
}

function senmlLabel(key: unknown): string {
  return (typeof key === 'number' && SENML_LABELS[key - FIRST_SENML_LABEL]) || String(key);
}

function toJson(item: unknown, label: (key: unknown) => string = String): unknown {
  if (item instanceof Map) {
    return Object.fromEntries([...item].map(([key, value]) => [label(toJson(key)), toJson(value)]));
  }
  if (isList(item)) return item.map((element) => toJson(element));
  if (item instanceof Uint8Array) return bytesAsText(item);
  // Rounding a long serial number to a double would merge two devices.
  if (typeof item === 'bigint')
    return Number.isSafeInteger(Number(item)) ? Number(item) : String(item);
  return Number.isNaN(item) ? null : item;
}
