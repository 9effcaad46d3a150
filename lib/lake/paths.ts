/** Where things are in the lake, beneath the folder that has the Weir's name. Stored data depends on it. */
import type { Config } from '../config/config.js';
import { DAY, iso } from '../time.js';

/** The Hive-style folders of a table, which Athena, DuckDB and pyarrow show as columns. */
export const FOLDER_KEYS = { day: 'lake_day', partition: 'lake_partition' } as const;

/** Athena's projection needs a first day. Earlier readings are filed under it. */
export const FIRST_DAY = '2000-01-01';
const [EARLIEST, LATEST] = [Date.parse(FIRST_DAY), Date.parse('9999-12-31')];

/** The day, in UTC, that a reading of this time is filed under. */
export function dayOf(time: number): string {
  return iso(Math.min(Math.max(time, EARLIEST), LATEST)).slice(0, FIRST_DAY.length);
}

/** The first and last times that are filed under a day. */
export function timesOfDay(day: string): [number, number] {
  const start = Date.parse(day);
  return [start === EARLIEST ? -Infinity : start, start === LATEST ? Infinity : start + DAY - 1];
}

type OfType = Pick<Config, 'type'>;

/** Each ends in a slash. */
export const folders = {
  table: ({ type }: OfType): string => `tables/${type}/`,
  files: (config: OfType, day: string, partition: string): string =>
    `${folders.table(config)}${FOLDER_KEYS.day}=${day}/${FOLDER_KEYS.partition}=${partition}/`,
  catalog: ({ type }: OfType): string => `catalog/${type}/`,
  manifests: (config: OfType, day: string, partition: string): string =>
    `${folders.catalog(config)}${day}/${partition}/`,
  /** Has a folder for each partition with work to do. */
  pending: ({ type }: OfType): string => `pending/${type}/`,
  staged: (config: OfType, partition: string): string =>
    `${folders.pending(config)}${partition}/staged/`,
  drafts: (config: OfType, partition: string): string =>
    `${folders.pending(config)}${partition}/drafts/`,
  damaged: ({ type }: OfType): string => `damaged/${type}/`,
};

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
