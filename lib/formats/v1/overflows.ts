import type { RunningStats } from '../../model/tally/running-stats.js';
import type { TallyData } from '../../model/tally/tally.js';

/** The square of a mean beyond this was out of range. */
const LARGEST_MEAN = 1e140;

/** Statistics could overflow before version 3. They cannot be had back, and start again with the next value. */
export function withoutOverflows<T extends { readonly tally: TallyData }>(record: T): T {
  const partitions: TallyData['partitions'] = record.tally.partitions.map(
    ([name, count, variables]) => [name, count, variables.filter(([, own]) => !hasOverflowed(own))],
  );
  return { ...record, tally: { ...record.tally, partitions } };
}

/** An overflow was written as null, and the next exchange added that up as 0. */
function hasOverflowed({ n, mean, m2 }: RunningStats): boolean {
  const wasNull = n > 1 && m2 === 0 && Math.abs(mean) > LARGEST_MEAN;
  return wasNull || !Number.isFinite(mean) || !Number.isFinite(m2);
}
