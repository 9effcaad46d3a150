/** The flags that several commands share, and the parsers of flags' values. */
import { InvalidArgumentError } from 'commander';
import type { Tags } from '../lib/model/reading.js';
import { UsageError } from '../lib/errors.js';
import { parseTime } from '../lib/ingest/payloads/time.js';
import { isTimeZone } from '../lib/time-zone.js';
import { parseDuration } from '../lib/time.js';

export const RANGE = {
  '--from <time>': {
    help: 'the first reading time to include (UTC unless it says)',
    parse: instant,
  },
  '--to <time>': { help: 'the first reading time to leave out', parse: instant, check: checkRange },
};

export const TAG = {
  '--tag <name=value>': { help: 'only those with this tag; may be repeated', parse: tag },
};

export const SIGNATURE = {
  '--note <text>': 'why, for the record',
  '--author <name>': "default: this machine's user",
};

export const port = { parse: integer(0, 65_535), default: 0 };

export function number(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number, such as -0.25.');
}

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

export function decimal(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

/** In milliseconds. */
export function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds) return milliseconds;
  throw new InvalidArgumentError('Give a number and s, m, h or d, such as 4h.');
}

/** Gathers the values of a flag that may be repeated. */
export function repeatable(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

function tag(text: string, earlier: Tags = {}): Tags {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give a name and a value, such as site=harbour.');
  const name = text.slice(0, at);
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`A reading has only one ${name}.`);
  return { ...earlier, [name]: text.slice(at + 1) };
}

/** The text that ends a command's `--help`. */
export function examples(...lines: string[]): string {
  return [`\nExample${lines.length > 1 ? 's' : ''}:`, ...lines].join('\n  ');
}

/** In milliseconds since 1970. A time without a zone is in UTC. */
export function instant(text: string): number {
  const time = parseTime(text);
  // A bare year would otherwise be read as seconds since 1970.
  if (!Number.isNaN(time) && !/^\d{1,7}$/.test(text)) return time;
  throw new InvalidArgumentError('Give a date or a time, such as 2026-01-05 or 2026-01-05T10:00Z.');
}

function checkRange({ from = -Infinity, to = Infinity }): void {
  if (from >= to) throw new UsageError('--from must be earlier than --to.');
}

/** Refuses a name that is not among the `known` ones, such as a misspelt partition. */
export function checkKnown(flag: string, name: string | undefined, known: readonly string[]): void {
  if (name === undefined || known.includes(name)) return;
  if (known.length === 0) throw new UsageError(`${flag} cannot be used: none is configured.`);
  const names = [...new Set(known)].join(', ');
  throw new UsageError(`${flag} must be one of ${names}; "${name}" is not.`);
}

export function zone(text: string): string {
  if (isTimeZone(text)) return text;
  throw new InvalidArgumentError('Give a zone such as Europe/Berlin.');
}
