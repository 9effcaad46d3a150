import type { Config } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import type { Value } from '../reading.js';
import { withChanges, type UnitHistory, type WithUnits } from '../units/recorded.js';
import { refusalsOf, type DeviceCounts as AllCounts } from '../device-counts.js';
import { Tally, type TallyData } from './tally.js';

/**
 * What operators see of a stack. The exchange keeps it, at a fixed size, so that looking costs the
 * same however large the tables are.
 */
export interface Overview {
  readonly tally: TallyData;
  readonly duplicates: number;
  /** Messages that held only housekeeping. Absent means 0. */
  readonly ignored?: number;
  /** Every variable that readings have been stored with, so that an export has a column for it. */
  readonly variables: readonly Variable[];
  /** A value that was stored with no unit is in its variable's first one here. */
  readonly units: UnitHistory;
  /** The devices with the most refusals, and those in the longest runs of them. */
  readonly worstDevices: readonly DeviceCounts[];
  /** Recently accepted readings, oldest first. */
  readonly sample: readonly Sampled[];
  /** One entry for each of the latest exchanges that had anything to merge. */
  readonly activity: readonly Activity[];
  /** The last merged delta of each writer whose deltas may still exist, or be written again. */
  readonly merged: readonly string[];
  /** Until `weir migrate` has run, an earlier release's readings are not in the lake. */
  readonly isUnmigrated?: boolean;
}

/** Counts by which to rank a device. They can lag behind its own. `refused` includes withheld values. */
export type DeviceCounts = [device: string, readings: number, refused: number, run: number];

export function countsOf(device: string, state: AllCounts): DeviceCounts {
  return [device, state.accepted + state.rejected + state.invalid, refusalsOf(state), state.run];
}

export interface Sampled extends WithUnits {
  readonly partition: string;
  readonly device: string | null;
  readonly time: number;
  readonly flagged: boolean;
  readonly values: Record<string, Value>;
}

/** The verdicts on what arrived between two exchanges. */
export interface Activity {
  readonly from: number;
  readonly to: number;
  readonly accepted: number;
  readonly rejected: number;
  readonly invalid: number;
  /** Of the accepted, those that observe-only mode would have rejected. Absent for none. */
  readonly flagged?: number;
  /** Values of the accepted readings. */
  readonly withheld?: number;
}

/** What one invocation adds to the overview. */
export type OverviewUpdate = Pick<
  Overview,
  'tally' | 'duplicates' | 'ignored' | 'worstDevices' | 'sample'
> & {
  /** It tells of no traffic. */
  readonly isRelease?: boolean;
  /** For each inbox, the earliest receive time of the messages that a gate took from it. */
  readonly progress?: readonly (readonly [partition: string, receivedAt: number])[];
  /** A device that an operator has erased. */
  readonly erased?: string;
};

const WORST_DEVICES = 50;
const SAMPLE_READINGS = 600;
const SAMPLE_VALUES = 5000;
const ACTIVITY_ENTRIES = 120;

export function emptyOverview(config: Config): Overview {
  const tally = new Tally(config).toData();
  return {
    tally,
    duplicates: 0,
    variables: [],
    units: [],
    worstDevices: [],
    sample: [],
    activity: [],
    merged: [],
  };
}

export function withUpdates(
  config: Config,
  overview: Overview,
  updates: readonly OverviewUpdate[],
  period: Pick<Activity, 'from' | 'to'>,
): Overview {
  const total = (some: readonly OverviewUpdate[]): Tally =>
    some.reduce((sum, { tally }) => sum.merge(tally), new Tally(config));
  const { accepted, rejected, invalid, flagged, withheld } = total(
    updates.filter(({ isRelease }) => !isRelease),
  ).outcome();
  // A release in format 1 does not say that it is one, and must not show as negative traffic.
  const activity = {
    ...period,
    accepted,
    rejected: Math.max(rejected, 0),
    invalid: Math.max(invalid, 0),
    ...(flagged > 0 && { flagged }),
    ...(withheld > 0 && { withheld }),
  };
  const sampleSize = Math.min(SAMPLE_READINGS, Math.ceil(SAMPLE_VALUES / config.variables.length));
  const updated = {
    ...overview,
    tally: total(updates).merge(overview.tally).toData(),
    duplicates: updates.reduce((sum, { duplicates }) => sum + duplicates, overview.duplicates),
    ignored: [overview, ...updates].reduce((sum, { ignored = 0 }) => sum + ignored, 0),
    variables: everyVariable(config, overview.variables),
    units: withChanges(overview.units, config.variables, period.to),
    worstDevices: worst([overview, ...updates].flatMap(({ worstDevices }) => worstDevices)),
    sample: [overview, ...updates].flatMap(({ sample }) => sample).slice(-sampleSize),
    activity: [...overview.activity, activity].slice(-ACTIVITY_ENTRIES),
  };
  return updates.flatMap(({ erased }) => erased ?? []).reduce(withoutDevice, updated);
}

export function withoutDevice(overview: Overview, erased: string): Overview {
  return {
    ...overview,
    worstDevices: overview.worstDevices.filter(([device]) => device !== erased),
    sample: overview.sample.filter(({ device }) => device !== erased),
  };
}

/** The configured variables, then those of `earlier` that have been removed. */
export function everyVariable({ variables }: Config, earlier: readonly Variable[]): Variable[] {
  const removed = earlier.filter(({ name }) => !variables.some((kept) => kept.name === name));
  return [...variables, ...removed];
}

/** Keeps each device's latest counts, and of those the top few by refusals and by run. */
function worst(reports: readonly DeviceCounts[]): DeviceCounts[] {
  const inOrder = reports.toSorted(([, a], [, b]) => a - b);
  const latest = [...new Map(inOrder.map((report) => [report[0], report])).values()];
  const top = (field: 2 | 3): DeviceCounts[] =>
    latest.toSorted((a, b) => b[field] - a[field]).slice(0, WORST_DEVICES);
  return [...new Set([...top(2), ...top(3)])];
}
