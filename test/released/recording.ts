import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** What the `record-*.ts` scripts took from the released build. */
export const RECORDINGS = fileURLToPath(new URL('../fixtures/released', import.meta.url));

export const recorded = (name: string) =>
  JSON.parse(readFileSync(join(RECORDINGS, `${name}.json`), 'utf8'));

export function record(name: string, value: unknown, indent = 1) {
  writeFileSync(join(RECORDINGS, `${name}.json`), `${JSON.stringify(value, null, indent)}\n`);
}

/** The build that a script's first argument names: a checkout in which `npm ci` has been run. */
export function buildFromArguments() {
  if (!process.argv[2]) throw new Error('Give the folder of a built checkout of Weir.');
  const folder = resolve(process.argv[2]);
  const load = (module: string) => import(pathToFileURL(join(folder, 'dist', module)).href);
  return { folder, load };
}

export async function all<Item>(items: AsyncIterable<Item>) {
  const list: Item[] = [];
  for await (const item of items) list.push(item);
  return list;
}

export const missingFrom = (today: string[], released: string[]) =>
  released.filter((line) => !today.includes(line));
