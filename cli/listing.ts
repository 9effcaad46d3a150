/** What the commands that list things share. */
import { take } from '../lib/collections.js';
import { DEFAULT_TYPE } from '../lib/names.js';
import type { Given } from './command.js';
import { integer } from './options.js';
import { count, note, print, printJson } from './terminal.js';

const DEFAULT_LIMIT = 50;

export const LISTING = {
  '--limit <n>': {
    help: `how many to list (default: ${DEFAULT_LIMIT}, or with --json all)`,
    parse: integer(1),
  },
  '--all': 'list every one',
  '--json': 'print a JSON array',
};

export async function printList<T>(
  source: AsyncIterable<T> | Iterable<T>,
  flags: Given<typeof LISTING>,
  as: { json: (item: T) => object; table: (items: readonly T[]) => string; none: string },
): Promise<void> {
  const limit = flags.all ? Infinity : (flags.limit ?? (flags.json ? Infinity : DEFAULT_LIMIT));
  const found = await take(source, limit + 1);
  const items = found.slice(0, limit);
  if (flags.json) printJson(items.map(as.json));
  else print(items.length > 0 ? as.table(items) : as.none);
  if (found.length <= limit) return;
  const shown = limit === 1 ? 'this one' : `these ${count(limit)}`;
  note(`There are more than ${shown}. --all lists them.`);
}

/** The column of device types, for a table that has any but the default. */
export function typeColumn<T extends { readonly type: string }>(
  items: readonly T[],
): false | ((item: T) => string) {
  return items.some(({ type }) => type !== DEFAULT_TYPE) && (({ type }) => type);
}

/** Follows a name, unless its device type is the default. */
export function ofType(type: string): string {
  return type === DEFAULT_TYPE ? '' : ` of type ${type}`;
}
