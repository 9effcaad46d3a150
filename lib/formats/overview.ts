/** How the overview and the updates to it are stored, and what their earlier versions lacked. */
import type * as z from 'zod';
import type { Overview, OverviewUpdate } from '../model/tally/overview.js';
import type { RunningStats } from '../model/tally/running-stats.js';
import type { TallyData } from '../model/tally/tally.js';
import { withChanges } from '../model/units/recorded.js';
import { checked, deflatedJson } from './encodings.js';
import type { Codec } from './format.js';

type Stored = Partial<Overview> & { readonly watched: unknown };

/** `worstDevices` is stored under the name `watched`. */
export function countsCodec<T extends OverviewUpdate>(schema: z.ZodType<T>): Codec<T, Uint8Array> {
  return deflatedJson<T>({
    read(stored) {
      const { watched: worstDevices, tally, ...fields } = stored as Stored;
      // Version 1 counted no marks. Before version 3, each variable is taken to have always had its unit.
      const units = fields.variables && { units: withChanges([], fields.variables, 0) };
      const whole = { ...units, ...fields, worstDevices, tally: { marks: [], ...tally } };
      return checked(schema).read(whole);
    },
    write: ({ worstDevices, ...fields }) => ({ ...fields, watched: worstDevices }),
  });
}

/** The square of a mean beyond this was out of range. */
const LARGEST_MEAN = 1e140;

/** Statistics could overflow before version 3. They cannot be had back, and start again with the next value. */
export function withoutOverflows<T extends { readonly tally: TallyData }>(record: T): T {
  const partitions: TallyData['partitions'] = record.tally.partitions.map(
    ([name, count, stats]) => [name, count, stats.filter((entry) => !hasOverflowed(entry[1]))],
  );
  return { ...record, tally: { ...record.tally, partitions } };
}

/** An overflow was written as null, and the next exchange added that up as 0. */
function hasOverflowed({ n, mean, m2 }: RunningStats): boolean {
  const wasNull = n > 1 && m2 === 0 && Math.abs(mean) > LARGEST_MEAN;
  return wasNull || !Number.isFinite(mean) || !Number.isFinite(m2);
}
