import { openLake } from '../store/lake/open.js';
import { MISSED_EXCHANGES } from '../aws/metrics.js';
import { viewOf, type Stack } from '../store/stack.js';
import { alarmsFirst } from '../model/incident.js';
import type { IncidentRecord } from '../model/notice.js';
import type { Device } from '../engine/device.js';
import { describeSnapshot, type SnapshotView } from '../engine/gate/index.js';
import { decodeSnapshot } from '../formats/model/index.js';
import { sum } from '../maths/numbers.js';
import { refusalsOf, type DeviceCounts } from '../model/device-counts.js';
import type { EditCounts } from '../model/edit-counts.js';
import { converterOf, convertedTally, namesApart } from '../model/units/records.js';
import { editCounts } from '../store/lake/counts.js';
import { LakeView } from '../store/lake/view.js';
import {
  emptyOverview,
  type Activity,
  type Overview,
  type Sampled,
} from '../model/tally/overview.js';
import { Tally, type Outcome, type TallyData } from '../model/tally/tally.js';
import { MINUTE, SECOND } from '../time.js';
import { backlog, type Backlog } from './backlog.js';
import { incidentPage } from './health/incidents.js';
import { overrides, type Overrides } from './health/overrides.js';
import type { TypeFilter } from './filters.js';
import { changedSettings, type ChangedSetting } from './settings.js';
import { Schema } from '../store/lake/schema.js';

/** The recent reject rate is taken over this long. */
const RECENT = 5 * MINUTE;

/** The gates rank devices by what they refused. This many more are looked at for what people have flagged. */
const FLAGGED_DEVICES = 50;

export interface DeviceStatus extends Omit<DeviceCounts, 'flagged'> {
  /** Absent for none. */
  readonly flagged?: number;
  readonly device: string;
}

/** One device type of a stack, as of its last exchange and with every edit so far. Times are in milliseconds since 1970. */
export interface Status extends Outcome {
  readonly name: string;
  readonly type: string;
  /**
   * Older values in a unit that cannot be converted to their variable's are left out of its mean and
   * spread. These are the names that they are read and exported under.
   */
  readonly keptApart: readonly string[];
  /** Null once the warm-up has ended. */
  readonly warmup: { readonly held: number; readonly needed: number } | null;
  /** Null until an exchange has run. */
  readonly snapshot: { readonly ageSeconds: number; readonly stale: boolean } | null;
  /** The threshold, and any new regime. Null during the warm-up. */
  readonly model: SnapshotView | null;
  /** Resent readings that were recognised and dropped. */
  readonly duplicates: number;
  /** Messages that held only housekeeping. One that its inbox delivers twice counts twice. */
  readonly ignored: number;
  /** Of arrivals. In observe-only mode the rate is of those that would have been rejected. */
  readonly recent: { readonly perSecond: number; readonly rejectRate: number | null };
  readonly queues: Backlog;
  /** 50 of those that are open, and whether there are more: alarms by severity, and then the most recently opened. */
  readonly incidents: readonly IncidentRecord[];
  readonly moreIncidents: boolean;
  readonly overrides: Overrides;
  /** Where it differs from its deployed configuration. */
  readonly changedSettings: readonly ChangedSetting[];
  /** The devices with the most refusals and withheld values, or the longest run of refusals, worst first. */
  readonly devices: readonly DeviceStatus[];
}

/** What a chart of the stack needs besides its status. */
export interface Detail {
  readonly status: Status;
  readonly activity: readonly Activity[];
  readonly sample: readonly Sampled[];
}

export async function status(stack: Stack, options: TypeFilter = {}): Promise<Status> {
  return (await detail(viewOf(stack, options))).status;
}

/** Reads a bounded amount, however much is stored, but for what is staged and what edits have changed since the last seal. */
export async function detail(stack: Stack): Promise<Detail> {
  const { config, snapshots } = stack;
  const { type } = config;
  const [{ head, model, ...blobs }, queues, open, alarms, inForce, changed, view] =
    await Promise.all([
      snapshots.read(() => ['model', 'overview']),
      backlog(stack),
      incidentPage(stack, { type, state: 'open' }),
      incidentPage(stack, { type, state: 'open', kind: 'alarm' }),
      overrides(stack, { type }),
      changedSettings(stack),
      openLake(stack).then((lake) => LakeView.open(lake)),
    ]);
  const edited = await editCounts(view);
  const overview = blobs.overview ?? emptyOverview(config);
  const age = head.exchangedAt === undefined ? null : Math.max(0, Date.now() - head.exchangedAt);
  const staleAfter = MISSED_EXCHANGES * config.weir.deployment.exchangeMinutes * MINUTE;
  const converter = converterOf(config, overview);
  const schema = new Schema(config, converter);
  const tally = new Tally(config).merge(
    convertedTally(converter, withStoredStats(overview.tally, view)),
  );
  for (const [, counted, change] of edited.all()) tally.adjust(counted, change);
  return {
    activity: overview.activity,
    sample: overview.sample.map((sampled) => schema.showSampled(sampled)),
    status: {
      name: config.weir.name,
      type: config.type,
      ...tally.outcome(),
      keptApart: namesApart(converter, overview.tally),
      duplicates: overview.duplicates,
      ignored: overview.ignored ?? 0,
      warmup: model ? null : { held: head.held ?? 0, needed: config.gate.warmup },
      snapshot:
        age === null ? null : { ageSeconds: Math.round(age / SECOND), stale: age > staleAfter },
      model: model ? describeSnapshot(config, decodeSnapshot(model)) : null,
      recent: recent(overview.activity, head.exchangedAt),
      queues,
      incidents: [
        ...alarms.items.sort(alarmsFirst),
        ...open.items.filter(({ kind }) => kind !== 'alarm'),
      ].slice(0, open.items.length),
      moreIncidents: open.next !== null,
      overrides: inForce,
      changedSettings: changed,
      devices: await deviceStatuses(stack, overview, edited),
    },
  };
}

/** The gates' statistics are of values as they arrived. The files' follow edits, imports and retention at each seal. */
function withStoredStats(tally: TallyData, { files, staged }: LakeView): TallyData {
  const awaitsFirstSeal = files.length === 0 && staged.length > 0;
  if (awaitsFirstSeal) return tally;
  const partitions: TallyData['partitions'] = tally.partitions.map(([name, count]) => [
    name,
    count,
    [],
  ]);
  for (const { partition, stats = [] } of files) partitions.push([partition, 0, stats]);
  return { ...tally, partitions };
}

/** Throughput is that of the last exchange's interval, which is 0 if it had nothing to merge. */
function recent(activity: readonly Activity[], exchangedAt = 0): Status['recent'] {
  const total = ({ accepted, rejected, invalid }: Activity): number =>
    accepted + rejected + invalid;
  const last = activity.at(-1);
  const seconds = last?.to === exchangedAt ? (last.to - last.from) / SECOND : 0;
  const window = activity.filter(({ to }) => exchangedAt - to < RECENT);
  const judged = sum(window.map(total));
  const refused = sum(window.map(({ rejected, flagged = 0 }) => rejected + flagged));
  return {
    perSecond: last && seconds > 0 ? total(last) / seconds : 0,
    rejectRate: judged > 0 ? refused / judged : null,
  };
}

async function deviceStatuses(
  { config, devices, annotations }: Stack,
  { worstDevices }: Overview,
  edited: EditCounts,
): Promise<DeviceStatus[]> {
  const { inForce } = await annotations.read(config.type);
  const flagged = inForce.flatMap(({ kind, device }) => (kind === 'flag' && device) || []);
  const latest = [...new Set(flagged.reverse())].slice(0, FLAGGED_DEVICES);
  const names = [...new Set([...worstDevices.map(([device]) => device), ...latest])];
  return (await devices.readMany(names))
    .map((state, i) => edited.applyTo(names[i], deviceStatus(names[i], state)))
    .filter((device) => refusalsOf(device) > 0)
    .sort((a, b) => refusalsOf(b) - refusalsOf(a));
}

function deviceStatus(device: string, state: Device): DeviceStatus {
  const { accepted, rejected, invalid, withheld, flagged, run, lastReason, lastSeen } = state;
  const counts = { accepted, rejected, invalid, withheld, run };
  return { device, ...counts, lastReason, lastSeen, ...(flagged && { flagged }) };
}
