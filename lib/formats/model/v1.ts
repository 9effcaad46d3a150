/** Version 1 of the snapshot and of the delta. */
import { emptyHistogram, type Histogram } from '../../maths/histogram.js';
import { emptyMoments, type Moments } from '../../maths/moments.js';
import type { Codec } from '../format.js';
import {
  boolean,
  doubles,
  fixedList,
  list,
  map,
  nullable,
  number,
  record,
  singles,
  text,
  via,
} from './packing.js';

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

function scores<T>(each: Codec<T>): Codec<{ level: T; step: T; total: T }> {
  return record({ level: each, step: each, total: each });
}

const counts = map(number, list(number));
const categories = map(text, list(map(text, weights)));
const rows = list(record({ key: number, z: singles }));
const newVariables = map(text, list(list(record({ key: number, value: number }))));
const cluster = record({ name: text, moments, categories, sample: rows });

export const snapshotV1 = record({
  exchanges: number,
  adoptions: number,
  axes: fixedList(
    record({
      name: text,
      meaning: text,
      centre: number,
      scale: number,
      resolution: number,
      signed: boolean,
    }),
  ),
  dimension: number,
  freshness: fixedList(number),
  warmUpDrift: fixedList(number),
  extraVariance: fixedList(number),
  clusters: fixedList(cluster),
  categories,
  steps: moments,
  scores: scores(histogram),
  paper: boolean,
  newVariables,
  sampledDevices: fixedList(
    record({
      key: number,
      lastHeard: number,
      mostlyOutliers: boolean,
      lastDrifted: nullable(number),
    }),
  ),
  regimeCandidate: nullable(
    record({ exchanges: number, judged: number, outliers: number, sample: rows }),
  ),
});

export const deltaV1 = record({
  basis: number,
  paper: boolean,
  judged: number,
  outliers: number,
  seen: list(number),
  clusters: list(cluster),
  categories,
  steps: moments,
  scores: scores(counts),
  newVariables,
  devices: counts,
  drifting: counts,
  outlierSample: rows,
});
