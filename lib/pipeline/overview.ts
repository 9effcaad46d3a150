import { packJson, unpackJson } from '../aws/format.js';
import type { Config } from '../config/config.js';
import type { Variable } from '../config/variables.js';
import type { Value } from '../domain/reading.js';
import { Tally, type TallyData } from '../tally/tally.js';

/**
 * What operators see of a stack. The exchange keeps it, at a fixed size, so that looking costs the
 * same however large the tables are.
 */
export interface Overview {
  readonly tally: TallyData;
  readonly duplicates: number;
  /** Every variable that readings have been stored with, so that an export has a column for it. */
  readonly variables: readonly Variable[];
  /** The devices with the most refusals, and those in the longest runs of them. */
  readonly watched: readonly Watched[];
  /** Recently accepted readings, oldest first. */
  readonly sample: readonly Sampled[];
  /** One entry for each of the latest exchanges that had anything to merge. */
  readonly activity: readonly Activity[];
  /** The deltas that are merged and may still exist, or be written again by a retry. */
  readonly merged: readonly string[];
}

/** The ledger has the device's exact counts. These serve only to rank it. */
export type Watched = [device: string, readings: number, refused: number, run: number];

export interface Sampled {
  readonly partition: string;
  readonly device: string | null;
  readonly time: number;
  readonly flagged: boolean;
  readonly values: Record<string, Value>;
}

export interface Activity {
  readonly from: number;
  readonly to: number;
  readonly accepted: number;
  readonly rejected: number;
  readonly invalid: number;
}

/** What one invocation adds to the overview. */
export type News = Pick<Overview, 'tally' | 'duplicates' | 'watched' | 'sample'>;

const WATCHED_DEVICES = 50;
const SAMPLE_READINGS = 600;
const SAMPLE_VALUES = 5000;
const ACTIVITY_ENTRIES = 120;

export function unpackOverview(config: Config, bytes: Uint8Array | undefined): Overview {
  if (bytes) return unpackJson(bytes);
  const tally = new Tally(config).toData();
  return { tally, duplicates: 0, variables: [], watched: [], sample: [], activity: [], merged: [] };
}

export function packOverview(overview: Overview): Uint8Array {
  return packJson(overview);
}

export function withNews(
  config: Config,
  overview: Overview,
  news: readonly News[],
  period: Pick<Activity, 'from' | 'to'>,
): Overview {
  const added = news.reduce((sum, { tally }) => sum.merge(tally), new Tally(config));
  const { accepted, rejected, invalid } = added.outcome();
  // A release takes a refusal back, which is no negative traffic.
  const activity = {
    ...period,
    accepted,
    rejected: Math.max(rejected, 0),
    invalid: Math.max(invalid, 0),
  };
  const sampleSize = Math.min(SAMPLE_READINGS, Math.ceil(SAMPLE_VALUES / config.variables.length));
  return {
    ...overview,
    tally: added.merge(overview.tally).toData(),
    duplicates: news.reduce((sum, { duplicates }) => sum + duplicates, overview.duplicates),
    variables: everyVariable(config, overview.variables),
    watched: worst([overview, ...news].flatMap(({ watched }) => watched)),
    sample: [overview, ...news].flatMap(({ sample }) => sample).slice(-sampleSize),
    activity: [...overview.activity, activity].slice(-ACTIVITY_ENTRIES),
  };
}

/** The configured variables, then those of `earlier` that have been removed. */
export function everyVariable({ variables }: Config, earlier: readonly Variable[]): Variable[] {
  const removed = earlier.filter(({ name }) => !variables.some((kept) => kept.name === name));
  return [...variables, ...removed];
}

function worst(reports: readonly Watched[]): Watched[] {
  const inOrder = reports.toSorted(([, a], [, b]) => a - b);
  const latest = [...new Map(inOrder.map((report) => [report[0], report])).values()];
  const top = (field: 2 | 3): Watched[] =>
    latest.toSorted((a, b) => b[field] - a[field]).slice(0, WATCHED_DEVICES);
  return [...new Set([...top(2), ...top(3)])];
}
