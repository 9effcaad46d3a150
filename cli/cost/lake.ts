import type { Config } from '../../lib/config/config.js';
import { sealMinutes } from '../../lib/store/lake/pace.js';
import { filesToMerge, fullRows } from '../../lib/store/lake/seal.js';
import { DAY, MINUTE } from '../../lib/time.js';
import type { Trial } from './driver.js';
import { MONTH_SECONDS } from './prices.js';
import { Usage, type Charge } from './usage.js';

export function isOfSeal({ by }: Charge): boolean {
  return /^(seal\b|lake$)/.test(by);
}

/**
 * A month of seals: what they cost with nothing staged, and what the traffic adds. A seal fetches
 * each staged batch and computes for each row that it writes. Its other calls, and the waits for
 * them, are the same however much it seals.
 *
 * @param month Its readings, and the batches that the store stages in it.
 */
export function sealing(
  { config, exchanges: { none, many }, backlog }: Trial,
  month: Record<'readings' | 'staged', number>,
): Record<'idle' | 'busy', Usage> {
  const minutes = sealMinutes(config.weir);
  const runs = MONTH_SECONDS / (minutes * 60);
  const idle = none.usage.only(isOfSeal);
  if (month.staged === 0) return { idle: idle.times(runs), busy: new Usage() };

  const added = many.usage.only(isOfSeal).plus(idle, -1);
  const stored = added.only(({ unit }) => unit === 'S3 GB-months');
  const fetch = new Usage().add('S3 reads', 'seal: GetObject', 1);
  const seconds = (many.computing.get('seal') ?? 0) - (none.computing.get('seal') ?? 0);
  const computing = new Usage().add('Lambda GB-seconds', 'seal', Math.max(seconds, 0));
  const perRun = added.plus(stored, -1).plus(fetch, -backlog.staged).plus(computing, -1);

  const rowsPerSeal = month.readings / runs / config.partitions.length;
  const rowsWritten = month.readings * writesPerRow(config, rowsPerSeal, DAY / (minutes * MINUTE));
  const busy = perRun
    .times(runs * -Math.expm1(-month.staged / runs))
    .plus(stored, month.readings / many.lakeRows)
    .plus(fetch, month.staged)
    .plus(computing, rowsWritten / many.lakeRows);
  return { idle: idle.times(runs), busy: busy.only(({ quantity }) => quantity > 0) };
}

/**
 * A seal merges new rows with a partition's latest files, so a row is written several times before
 * its file is full. A trial is too short to show that, so this plays a day of seals by the same rule.
 */
export function writesPerRow(config: Config, rowsPerSeal: number, sealsPerDay: number): number {
  const fileRows = fullRows(config.variables.length);
  const seals = Math.ceil(sealsPerDay);
  let files: { rows: number; bytes: number; path: string }[] = [];
  let written = 0;
  for (let seal = 0; seal < seals; seal++) {
    const merged = filesToMerge(files, rowsPerSeal, fileRows);
    const rows = merged.reduce((total, file) => total + file.rows, rowsPerSeal);
    files = files.filter((file) => !merged.includes(file));
    files.push({ rows, bytes: 0, path: `${seal}` });
    written += rows;
  }
  return written / (seals * rowsPerSeal);
}
