/** The clean feed's topics: a template such as `clean/{site}/{device}`, and how it is filled in. */
import { shortHash } from '../hash.js';
import { LIMITS } from '../limits.js';
import { levelNames } from '../topic-filter.js';

/** The names in braces that are not tags. */
export const FEED_LEVELS = ['type', 'partition', 'device', 'variable'];

/** The level for a device or a tag that a reading does not have. */
const ABSENT = '-';

/** IoT Core refuses a topic with more. */
const MAX_SLASHES = 7;

/** The least room that a template must leave each name: its hash, and enough of its start to read. */
const LEAST_NAME_BYTES = 24;

/** What MQTT reads as a separator or a wildcard, what it forbids, and the escape itself. */
const UNSAFE = /[%/+#\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu;

/** In a template's own text also what an IAM policy reads as a wildcard or a variable. */
const NOT_LITERAL = /[+#*?${}\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/u;

const utf8 = new TextEncoder();
const bytesOf = (text: string): number => utf8.encode(text).length;

export function feedTemplate(name: string, { topic }: { readonly topic?: string } = {}): string {
  return topic ?? `weir/${name}/clean/{type}/{device}`;
}

export function* templateProblems(template: string): Generator<string> {
  const levels = template.split('/');
  const names = levelNames(template);
  if (levels.length > MAX_SLASHES + 1) yield `must have at most ${MAX_SLASHES} slashes`;
  if (levels.includes('')) yield 'must have no empty level';
  if (names[0]) yield 'must start with a fixed level, so that no name can choose the whole topic';
  if (levels.some((level, i) => !names[i] && NOT_LITERAL.test(level))) {
    yield 'each level must be a name in braces, or text without + # * ? $ { } or control characters';
  }
  const count = names.filter(Boolean).length;
  if (roomIn(template) < count * LEAST_NAME_BYTES) {
    yield `must fit in ${LIMITS.topicBytes} bytes, with ${LEAST_NAME_BYTES} for each name in braces`;
  }
}

/** Gives a function that fills in the template. Any text makes exactly one level of a legal topic. */
export function topicMaker(template: string): (textOf: (name: string) => string | null) => string {
  const literals = template.split('/');
  const names = levelNames(template);
  const room = roomIn(template);
  const share = Math.floor(room / names.filter(Boolean).length);

  return (textOf) => {
    const filled = names.map((name) => (name === undefined ? '' : escaped(textOf(name))));
    const fits = bytesOf(filled.join('')) <= room;
    return filled
      .map((level, i) => (names[i] ? (fits ? level : shortened(level, share)) : literals[i]))
      .join('/');
  };
}

/** The bytes of a topic that the template's own text leaves for names. */
function roomIn(template: string): number {
  const names = levelNames(template);
  const literals = template.split('/').map((level, i) => (names[i] ? '' : level));
  return LIMITS.topicBytes - bytesOf(literals.join('/'));
}

function escaped(text: string | null): string {
  if (!text) return ABSENT;
  return text === ABSENT ? percentEncoded(text) : text.replace(UNSAFE, percentEncoded);
}

function percentEncoded(character: string): string {
  const hex = (byte: number): string => byte.toString(16).toUpperCase().padStart(2, '0');
  return Array.from(utf8.encode(character), (byte) => `%${hex(byte)}`).join('');
}

/** The hash keeps apart long names that start alike. The cut is never inside a character's escape. */
function shortened(level: string, bytes: number): string {
  if (bytesOf(level) <= bytes) return level;
  const hash = `~${shortHash(level)}`;
  const { read } = utf8.encodeInto(level, new Uint8Array(bytes - hash.length));
  return level.slice(0, read).replace(/(%[\dA-F]{0,2})+$/, '') + hash;
}
