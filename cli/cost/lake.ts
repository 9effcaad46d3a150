import { MONTH_SECONDS } from './prices.js';
import type { Trial } from './trial.js';
import { Usage, type Charge } from './usage.js';

/**
 * A seal rewrites a partition's latest files, so a row is written several times before its file is
 * full. A trial is too short to show that.
 */
const WRITES_PER_ROW = 3;

export function isOfSeal({ by }: Charge): boolean {
  return /^(seal\b|lake$)/.test(by);
}

/**
 * A month of seals: what they cost with nothing staged, and what the traffic adds.
 *
 * @param scale A month's readings, over those of the trial.
 */
export function sealing(
  { config, exchanges, steady }: Trial,
  scale: number,
): Record<'idle' | 'busy', Usage> {
  if (!config.lake) return { idle: new Usage(), busy: new Usage() };
  const runs = MONTH_SECONDS / (config.lake.flushMinutes * 60);
  const idle = exchanges.none.usage.only(isOfSeal);
  const added = exchanges.many.usage.only(isOfSeal).plus(idle, -1);
  const ofUnit = (wanted: Charge['unit']): Usage => added.only(({ unit }) => unit === wanted);
  const byVolume = ofUnit('S3 reads')
    .plus(ofUnit('S3 GB-months'))
    .plus(ofUnit('Lambda GB-seconds'), WRITES_PER_ROW);
  const byRun = added.only(({ unit }) => !byVolume.charges.some((other) => other.unit === unit));
  const batches = (steady.invocations.get('store') ?? 0) * scale;
  const busyRuns = runs * -Math.expm1(-batches / runs);
  const busy = byVolume.times(scale).plus(byRun, busyRuns);
  return { idle: idle.times(runs), busy: busy.only(({ quantity }) => quantity > 0) };
}
