/** Version 1 of the snapshot and of the delta. */
import * as z from 'zod';
import { emptyHistogram, type Histogram } from '../../maths/histogram.js';
import { emptyMoments, type Moments } from '../../maths/moments.js';
import { list, text } from '../../model/fields.js';
import { map, number, record, singles, via } from './compact.js';

const doubles = via(
  z.array(number),
  (values: Float64Array) => [...values],
  (values) => Float64Array.from(values),
);

const weights = via(
  singles,
  (values: number[]) => Float64Array.from(values),
  (values) => [...values],
);

/** The scatter of a single reading is all zeros, and is left out. */
const moments = via(
  record<Moments>({ n: number, mean: doubles, scatter: singles }),
  (value: Moments) =>
    value.scatter.some(Boolean) ? value : { ...value, scatter: new Float64Array() },
  (value) =>
    value.scatter.length > 0
      ? value
      : { ...value, scatter: emptyMoments(value.mean.length).scatter },
);

/** The empty bins at both ends are left out. */
const histogram = via(
  record({ first: number, bins: singles }),
  (bins: Histogram) => {
    const first = Math.max(bins.findIndex(Boolean), 0);
    return { first, bins: bins.subarray(first, bins.findLastIndex(Boolean) + 1) };
  },
  ({ first, bins }) => {
    const whole = emptyHistogram();
    whole.set(bins, first);
    return whole;
  },
);

function scores<T>(each: z.ZodType<T>): z.ZodType<{ level: T; step: T; total: T }> {
  return record({ level: each, step: each, total: each });
}

const counts = map(number, z.array(number));
const categories = map(text, z.array(map(text, weights)));
const rows = z.array(record({ key: number, z: singles }));
const newVariables = map(text, z.array(z.array(record({ key: number, value: number }))));
const cluster = record({ name: text, moments, categories, sample: rows });

export const snapshotV1 = record({
  exchanges: number,
  adoptions: number,
  axes: list(
    record({
      name: text,
      meaning: text,
      centre: number,
      scale: number,
      resolution: number,
      signed: z.boolean(),
    }),
  ),
  dimension: number,
  freshness: list(number),
  warmUpDrift: list(number),
  extraVariance: list(number),
  clusters: list(cluster),
  categories,
  steps: moments,
  scores: scores(histogram),
  paper: z.boolean(),
  newVariables,
  sampledDevices: list(
    record({
      key: number,
      lastHeard: number,
      mostlyOutliers: z.boolean(),
      lastDrifted: number.nullable(),
    }),
  ),
  regimeCandidate: z.nullable(
    record({ exchanges: number, judged: number, outliers: number, sample: rows }),
  ),
});

export const deltaV1 = record({
  basis: number,
  paper: z.boolean(),
  judged: number,
  outliers: number,
  seen: z.array(number),
  clusters: z.array(cluster),
  categories,
  steps: moments,
  scores: scores(counts),
  newVariables,
  devices: counts,
  drifting: counts,
  outlierSample: rows,
});
