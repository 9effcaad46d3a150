import { basename } from 'node:path';
import { LIMITS } from '../../limits.js';
import { findDeviceCandidate } from './columns/device.js';
import type { Layout } from './layout.js';
import { firstOf } from './table/table.js';

/** The rows by which the order of a file's times is judged. */
const CHECKED_ROWS = 1000;
/** The share of steps that must rise. The rest allows for repeated rows and a clock that is put back. */
const RISING_SHARE = 0.9;

/**
 * Whether a table without a device column is the record of one logger. A shuffled file has times
 * that fall, and the rows of several devices have times that repeat.
 */
export async function isOneLogger({ table, roles, times }: Layout): Promise<boolean> {
  if (roles.device || roles.time.length === 0) return false;
  const columns = [...roles.others, ...roles.configured.filter((column) => column !== undefined)];
  if (new Set(findDeviceCandidate(columns)?.texts).size > 1) return false;

  const instants = (await firstOf(table.rows('preview'), CHECKED_ROWS))
    .map(({ cells, problem }) => problem ?? times.read(cells))
    .filter((time) => typeof time === 'number');
  const rises = instants.filter((time, i) => i > 0 && time > instants[i - 1]).length;
  return rises >= Math.max(2, Math.floor(RISING_SHARE * (instants.length - 1)));
}

/** The device's name for a logger, which is its file's. */
export function loggerName(path: string): string {
  return asDeviceName(path === '-' ? '' : withoutExtension(basename(path)));
}

export function withoutExtension(path: string): string {
  return path.replace(/(\.[a-z]{2,7})?(\.gz)?$/i, '');
}

export function asDeviceName(text: string): string {
  return text.normalize().slice(-LIMITS.nameLength).trim() || 'logger';
}
