import { dirname, relative, resolve, sep } from 'node:path';
import { groupBy } from '../../../collections.js';
import { asDeviceName, withoutExtension } from '../logger.js';

/** A file without a device column, and its first and last time. */
export interface LoggerFile {
  readonly path: string;
  readonly from: number;
  readonly to: number;
}

const DATE =
  /(?<!\d)(19|20)\d\d([-_./]?[01]\d([-_./]?[0-3]\d)?)?(?!\d)|(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])/gi;
/** A folder of a data set that is partitioned by device, as Spark and DuckDB write one. */
const DEVICE_FOLDER = /(?:^|\/)(?:device|sensor)(?:_?id)?=([^/]+)\//i;

/**
 * The device of each file, by its path. Files that follow each other in time, and whose names differ
 * only in dates or numbers, are one logger's. Any other file is a device of its own.
 */
export function nameLoggers(files: readonly LoggerFile[]): Map<string, string> {
  const folder = commonFolder(files.map(({ path }) => resolve(path)));
  const full = ({ path }: LoggerFile): string => relative(folder, path).replaceAll(sep, '/');
  const stem = (file: LoggerFile): string => withoutExtension(full(file));
  const undated = (file: LoggerFile): string => tidy(stem(file).replace(DATE, ''));
  const unnumbered = (file: LoggerFile): string => tidy(undated(file).replace(/\d+/g, ''));

  const names = new Map<string, string>();
  for (const { path } of files) {
    const device = DEVICE_FOLDER.exec(resolve(path).replaceAll(sep, '/'))?.[1];
    if (device) names.set(path, asDeviceName(device));
  }
  for (const nameOf of [unnumbered, undated, stem, full]) {
    const taken = new Set(names.values());
    const unnamed = files.filter(({ path }) => !names.has(path));
    for (const [name, group] of groupBy(unnamed, (file) => asDeviceName(nameOf(file)))) {
      // A file that is alone keeps its number, as in `room-7`.
      const isAlone = nameOf === unnumbered && group.length === 1;
      if (nameOf !== full && (isAlone || taken.has(name) || overlap(group))) continue;
      for (const { path } of group) names.set(path, name);
    }
  }
  return names;
}

/** Exports of one logger often share a few rows, so files overlap only if they share half of one. */
function overlap(files: readonly LoggerFile[]): boolean {
  const ordered = files.toSorted((a, b) => a.from - b.from);
  return ordered.slice(1).some((file, i) => {
    const before = ordered[i];
    const shorter = Math.min(file.to - file.from, before.to - before.from);
    return Math.min(file.to, before.to) - file.from > shorter / 2;
  });
}

/** Removes the separators that are left where a part of a name was taken out. */
function tidy(name: string): string {
  return name.replace(/\(\)/g, '').replace(/^[-_./ ]+|[-_./ ]+$|(?<=[-_./ ])[-_./ ]+/g, '');
}

function commonFolder(paths: readonly string[]): string {
  let folder = dirname(paths.at(0) ?? '.');
  const isOutside = (path: string): boolean => relative(folder, path).startsWith(`..${sep}`);
  while (paths.some(isOutside)) folder = dirname(folder);
  return folder;
}
