import { InvalidArgumentError, type Command } from 'commander';
import type { Tags } from '../lib/model/tags.js';
import { UsageError } from '../lib/errors.js';
import { parseTime } from '../lib/ingest/payloads/time.js';
import { isTimeZone } from '../lib/time-zone.js';
import { parseDuration } from '../lib/time.js';

/** Parses a flag's value as a whole number within bounds. */
export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** Parses a flag's value as a number within bounds, fractions included. */
export function decimal(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

/** Parses a flag's value as a length of time, in milliseconds. */
export function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds) return milliseconds;
  throw new InvalidArgumentError('Give a number and s, m, h or d, such as 4h.');
}

/** Gathers the values of a flag that may be repeated. */
export function repeatable(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Declares `--tag`, whose values are gathered by name. */
export function addTagOption(command: Command): Command {
  return command.option('--tag <name=value>', 'only those with this tag; may be repeated', tag);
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

/** For the `--help` of a command whose flags all belong to its subcommands. */
export function subcommandHint(example: string): string {
  return `\nEach of these has its own flags and help, as in \`weir ${example} --help\`.`;
}

/** The file that `--config` names, before or after the subcommand. */
export function configPath(command: Command): string | undefined {
  return command.optsWithGlobals<{ config?: string }>().config;
}

/** Parses a flag's value as a time, in milliseconds since 1970. Without a zone it is in UTC. */
export function instant(text: string): number {
  const time = parseTime(text);
  // A bare year would otherwise be read as seconds since 1970.
  if (!Number.isNaN(time) && !/^\d{1,7}$/.test(text)) return time;
  throw new InvalidArgumentError('Give a date or a time, such as 2026-01-05 or 2026-01-05T10:00Z.');
}

/** The flags that pick a span of reading times. */
export function addRangeOptions(command: Command): Command {
  return command
    .option('--from <time>', 'the first reading time to include (UTC unless it says)', instant)
    .option('--to <time>', 'the first reading time to leave out', instant)
    .hook('preAction', () => {
      const { from = -Infinity, to = Infinity } = command.opts<{ from?: number; to?: number }>();
      if (from >= to) throw new UsageError('--from must be earlier than --to.');
    });
}

/** Refuses a name that is not among the `known` ones, such as a misspelt partition. */
export function checkKnown(flag: string, name: string | undefined, known: readonly string[]): void {
  if (name === undefined || known.includes(name)) return;
  throw new UsageError(`${flag} must be one of ${known.join(', ')}; "${name}" is not.`);
}

export function zone(text: string): string {
  if (isTimeZone(text)) return text;
  throw new InvalidArgumentError('Give a zone such as Europe/Berlin.');
}
