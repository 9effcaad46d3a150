import { readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { count } from '../../../domain/wording.js';
import { messageOf, UsageError, WeirError } from '../../../errors.js';
import { list, type Notify } from '../notes.js';

const MOST_FILES = 10_000;
const DATA_FILE = /\.(csv|tsv|tab|txt|dat|log|json|jsonl|ndjson|xlsx|parquet|pq)(\.gz)?$/i;
const NO_DATA = /^(readme|licen[cs]e|notes?)\b|\.config\.json$/i;
/** Hidden files, Spark's markers, a zip's `__MACOSX` and Excel's lock files. */
const HOUSEKEEPING = /^(\.|_SUCCESS|_temporary|_(common_)?metadata|__MACOSX|~\$)/;

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Puts the data files of each folder, and of those within it, in its place. No file is listed twice. */
export function listFiles(paths: readonly string[], notify: Notify): string[] {
  if (paths.length === 0) throw new UsageError('Name a file.');
  if (paths.length > 1 && paths.some((path) => path === '-' || statOf(path)?.isFIFO())) {
    throw new UsageError('Standard input or a pipe cannot be read together with other files.');
  }
  const files: string[] = [];
  const skipped: string[] = [];
  const seen = new Set<string>();

  function add(path: string): void {
    const stats = path === '-' ? undefined : statOf(path);
    // A link may lead to a file again, or back to a folder above it.
    const real = stats?.isFile() || stats?.isDirectory() ? realpathSync(path) : path;
    if (seen.has(real)) return;
    seen.add(real);
    if (stats?.isDirectory()) addFolder(path);
    else if (files.push(path) > MOST_FILES) {
      throw new WeirError(`At most ${count(MOST_FILES)} files can be read at once. Name fewer.`);
    }
  }

  function addFolder(folder: string): void {
    for (const name of namesIn(folder).filter((name) => !HOUSEKEEPING.test(name))) {
      const path = join(folder, name);
      const stats = statOf(path);
      const isData = stats?.isFile() && DATA_FILE.test(name) && !NO_DATA.test(name);
      if (isData || stats?.isDirectory()) add(path);
      else skipped.push(path);
    }
  }

  paths.forEach(add);
  if (skipped.length > 0) notify(`Not taken for data, and left out: ${list(skipped)}.`);
  if (files.length > 0) return files;
  throw new WeirError(`${list(paths)} is a folder with no CSV, JSON, xlsx or Parquet file in it.`);
}

/** What is wrong with a path that cannot be looked at is said when it is opened. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort(byName);
  } catch (error) {
    throw new WeirError(`${folder} cannot be read: ${messageOf(error)}`);
  }
}
