/** The state table: the snapshot, and the deltas that wait to be merged into it. */
import * as z from 'zod';
import type { Variable } from '../../config/variables.js';
import { withChanges } from '../../model/units/recorded.js';
import type { Overview, OverviewUpdate } from '../../model/tally/overview.js';
import { checked, deflatedJson } from '../encodings.js';
import {
  computed,
  list,
  mark,
  number,
  text,
  textOrNull,
  unitsByName,
  valuesByName,
} from '../fields.js';
import type { Codec } from '../format.js';

export const snapshotHeadV1 = checked(
  z.object({
    revision: number,
    model: text.optional(),
    overview: text.optional(),
    exchangedAt: number.optional(),
    held: number.optional(),
  }),
);

/** The bytes start with a version of their own, which the model's codec checks. */
export const modelBlobV1: Codec<Uint8Array, Uint8Array> = checked(
  z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored)),
);

const stats = z.object({
  n: number,
  mean: computed,
  m2: computed,
  scale: number.optional(),
  unit: text.optional(),
});

const tally = z.object({
  rejected: number,
  invalid: number,
  flagged: number,
  reasons: z.array(z.tuple([text, number])),
  marks: list(mark.extend({ count: number })).optional(),
  partitions: z.array(z.tuple([text, number, z.array(z.tuple([text, stats]))])),
});

const sampled = z.object({
  partition: text,
  device: textOrNull,
  time: number,
  flagged: z.boolean(),
  values: valuesByName,
  units: unitsByName.optional(),
});

const update = z.object({
  tally,
  duplicates: number,
  ignored: number.optional(),
  watched: list(z.tuple([text, number, number, number])),
  sample: list(sampled),
});

const named = z.object({ name: text, type: text });

const overview = update.extend({
  variables: list(z.custom<Variable>((stored) => named.safeParse(stored).success)),
  activity: list(
    z.object({
      from: number,
      to: number,
      accepted: number,
      rejected: number,
      invalid: number,
      flagged: number.optional(),
      withheld: number.optional(),
    }),
  ),
  merged: list(text),
  units: list(z.object({ variable: text, unit: text, since: number })).optional(),
});

/** `worstDevices` is stored under the name `watched`. Version 1 counted no marks. */
function readUpdate<T extends z.infer<typeof update>>(
  schema: z.ZodType<T>,
  stored: unknown,
): Omit<T, 'watched' | 'tally'> & Pick<OverviewUpdate, 'worstDevices' | 'tally'> {
  const { watched, tally: counts, ...fields } = checked(schema).read(stored);
  return { ...fields, worstDevices: watched, tally: { marks: [], ...counts } };
}

function writeUpdate({ worstDevices, ...fields }: OverviewUpdate): object {
  return { ...fields, watched: worstDevices };
}

export const deltaV1 = deflatedJson<OverviewUpdate>({
  read: (stored) => readUpdate(update, stored),
  write: writeUpdate,
});

export const overviewV1 = deflatedJson<Overview>({
  read(stored) {
    const fields = readUpdate(overview, stored);
    // Before version 3, each variable is taken to have always had its unit.
    return { ...fields, units: fields.units ?? withChanges([], fields.variables, 0) };
  },
  write: writeUpdate,
});
