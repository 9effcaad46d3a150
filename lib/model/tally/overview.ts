import * as z from 'zod';
import type { Config } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import { refusalsOf, type DeviceCounts } from '../device-counts.js';
import * as is from '../fields.js';
import { withChanges } from '../units/recorded.js';
import { Tally, tallySchema } from './tally.js';

/** Counts by which to rank a device. They can lag behind its own. `refused` includes withheld values. */
export type DeviceRank = [device: string, readings: number, refused: number, run: number];

export function countsOf(device: string, state: DeviceCounts): DeviceRank {
  return [device, state.accepted + state.rejected + state.invalid, refusalsOf(state), state.run];
}

const sampled = z.object({
  partition: is.text,
  device: is.textOrNull,
  time: is.number,
  flagged: is.boolean,
  values: is.valuesByName,
  units: is.unitsByName.optional(),
});

/** The verdicts on what arrived between two exchanges. */
const activitySchema = z.object({
  from: is.number,
  to: is.number,
  accepted: is.number,
  rejected: is.number,
  invalid: is.number,
  /** Of the accepted, those that observe-only mode would have rejected. Absent for none. */
  flagged: is.number.optional(),
  /** Values of the accepted readings. */
  withheld: is.number.optional(),
});

const totals = z.object({
  tally: tallySchema,
  duplicates: is.number,
  /** Messages that held only housekeeping. Absent means 0. */
  ignored: is.number.optional(),
  /** The devices with the most refusals, and those in the longest runs of them. */
  worstDevices: is.list<DeviceRank>(z.tuple([is.text, is.number, is.number, is.number])),
  /** Recently accepted readings, oldest first. */
  sample: is.list(sampled),
});

const named = z.object({ name: is.text, type: is.text });

/**
 * What operators see of a stack. The exchange keeps it, at a fixed size, so that looking costs the
 * same however large the tables are.
 */
export const overviewSchema = totals.extend({
  /** Every variable that readings have been stored with, so that an export has a column for it. */
  variables: is.list(z.custom<Variable>((stored) => named.safeParse(stored).success)),
  /** A value that was stored with no unit is in its variable's first one here. */
  units: is.list(z.object({ variable: is.text, unit: is.text, since: is.number })),
  /** One entry for each of the latest exchanges that had anything to merge. */
  activity: is.list(activitySchema),
  /** The last merged delta of each writer whose deltas may still exist, or be written again. */
  merged: is.list(is.text),
  /** Until `weir migrate` has run, an earlier release's readings are not in the lake. */
  isUnmigrated: is.boolean.optional(),
});

/** What one invocation adds to the overview. */
export const updateSchema = totals.extend({
  /** It comes from a release, and so tells of no traffic. */
  isRelease: is.boolean.optional(),
  /** For each inbox, the earliest receive time of the messages that a gate took from it. */
  progress: is.list(z.tuple([is.text, is.computed]).readonly()).optional(),
  /** A device that an operator has erased. */
  erased: is.text.optional(),
});

export type Overview = is.Of<typeof overviewSchema>;
export type OverviewUpdate = is.Of<typeof updateSchema>;
export type Sampled = is.Of<typeof sampled>;
export type Activity = is.Of<typeof activitySchema>;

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
function worst(reports: readonly DeviceRank[]): DeviceRank[] {
  const inOrder = reports.toSorted(([, a], [, b]) => a - b);
  const latest = [...new Map(inOrder.map((report) => [report[0], report])).values()];
  const top = (field: 2 | 3): DeviceRank[] =>
    latest.toSorted((a, b) => b[field] - a[field]).slice(0, WORST_DEVICES);
  return [...new Set([...top(2), ...top(3)])];
}

/** Two updates that add up to this one, each with half of every list. Nothing if no list can be halved. */
export function halvesOf(update: OverviewUpdate): OverviewUpdate[] | undefined {
  const { tally, worstDevices, sample } = update;
  const lists = [tally.partitions, tally.marks, worstDevices, sample];
  if (lists.every(({ length }) => length <= 1)) return undefined;

  const uncounted = {
    duplicates: 0,
    ignored: 0,
    tally: { ...tally, rejected: 0, invalid: 0, flagged: 0, reasons: [] },
  };
  return [update, { ...update, ...uncounted }].map((counts, side) => {
    const half = <T>(list: readonly T[]): T[] =>
      list.filter((_, i) => Number(i >= list.length / 2) === side);
    return {
      ...counts,
      tally: { ...counts.tally, partitions: half(tally.partitions), marks: half(tally.marks) },
      worstDevices: half(worstDevices),
      sample: half(sample),
    };
  });
}
