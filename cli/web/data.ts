/** What the pages are given: by the console's server, or inside a report. Types only. */
import type { Completeness } from '../../lib/client/report.js';
import type { EditRecord, IncidentRecord, IncidentSeries } from '../../lib/client/index.js';
import type { Overrides, Page, Quarantined, Status } from '../../lib/client/index.js';
import type { GateSettings } from '../../lib/config/gate.js';
import type { Variable } from '../../lib/config/variables.js';
import type { DeviceCounts } from '../../lib/model/device-counts.js';
import type { Incident } from '../../lib/model/incident.js';
import type { Mark } from '../../lib/model/mark.js';
import type { Value, Verdict } from '../../lib/model/reading.js';
import type { Notification } from '../../lib/summaries/notification.js';
import type { Activity } from '../../lib/model/tally/overview.js';
import type { Outcome } from '../../lib/model/tally/tally.js';

export interface PointMark extends Mark {
  /** The finding in words, where they were kept. */
  readonly detail?: string;
}

/** A judged reading. Whatever has a `detail` was refused, or flagged in observe-only mode. */
export interface Point {
  /** In milliseconds since 1970; the row, where the clock is `row`. A row can lack its time. */
  readonly time: number | null;
  readonly device: string | null;
  readonly verdict: Verdict['verdict'];
  readonly partition: string | null;
  readonly detail: string | null;
  /** In the order of the variables, withheld ones too. Empty for what could not be read. */
  readonly values: readonly Value[];
  /** What was found in single values. Absent where nothing was. */
  readonly marks?: readonly PointMark[];
}

/** What gives a point's numbers their meaning. */
export interface Frame {
  readonly variables: readonly Variable[];
  readonly clock: 'time' | 'row';
}

export interface PartitionView {
  readonly name: string;
  readonly count: number;
  /** Mean and standard deviation, in the order of the variables; null where there is none. */
  readonly moments: readonly (readonly [mean: number, std: number] | null)[];
}

/** The verdicts in a stretch of time, or of rows. */
export interface Period extends Activity {
  /** Of the accepted readings, those with a bad value. A report counts these, and a stack `withheld`. */
  readonly partial?: number;
}

export interface DeviceView extends Omit<DeviceCounts, 'flagged' | 'lastReason' | 'lastSeen'> {
  readonly device: string;
  readonly flagged?: number;
}

/** One device type of a stack. */
export interface Overview {
  readonly frame: Frame;
  readonly types: readonly string[];
  readonly groups: readonly string[];
  readonly status: Omit<Status, 'partitions' | 'variables'>;
  readonly gate: Pick<GateSettings, 'rejectRate' | 'observeOnly' | 'enforce'>;
  /** One topic that takes readings, for those who have sent none yet. */
  readonly topic: string;
  /** How often it is worth asking again. */
  readonly refreshSeconds: number;
  readonly partitions: readonly PartitionView[];
  readonly activity: readonly Period[];
  /** A sample of recently accepted readings, then the latest refused ones, newest first. */
  readonly points: readonly Point[];
  /** Whether the quarantine goes on beyond the stretch that those refused ones are from. */
  readonly hasOlderRefusals: boolean;
}

export interface Releasable extends Pick<Quarantined, 'id' | 'kind'> {
  /** Force cannot store what could not be read. */
  readonly isReadable: boolean;
}

export interface QuarantineRow extends Point, Releasable, Pick<Quarantined, 'reason' | 'topic'> {
  /** The start of the bytes as text, where they could not be read. */
  readonly payload: string | null;
}

export type IncidentRow = IncidentRecord & { readonly muted: boolean };

/** A page of incidents, and all that keeps the gate from acting or telling. */
export interface Health extends Page<IncidentRow> {
  /** Those that are open, the gravest first. */
  readonly alarms: Page<IncidentRow>;
  readonly overrides: Overrides;
  /** The device types that the configuration puts in observe-only mode. */
  readonly observingTypes: readonly string[];
  readonly groups: readonly string[];
}

export interface IncidentChart extends Pick<IncidentSeries, 'from' | 'to' | 'expected'> {
  readonly incident: IncidentRow;
  readonly frame: Frame;
  readonly points: readonly Point[];
  readonly withheld: readonly Point[];
  readonly peers: readonly { readonly device: string; readonly points: readonly Point[] }[];
}

/** An entity's latest notification, with the facts of earlier ones that still stand. */
export interface Summary extends Pick<Notification, 'entity' | 'facts'> {
  /** The variables of a device whose values have been bad since the one that is shown. */
  readonly outdated: readonly string[];
  readonly receivedAt: number;
}

export interface Entities {
  readonly summaries: readonly Summary[];
  /** Whether more entities have matched than are kept. Those heard from last are the ones kept. */
  readonly hasLeftOut: boolean;
}

export interface ReportPoint extends Point {
  readonly row: number;
  readonly reason: string | null;
}

export interface Report {
  readonly frame: Frame;
  readonly source: string;
  /** What the run said of the file and of its learning, beside the counts. */
  readonly notes: readonly string[];
  readonly gate: Overview['gate'] & { readonly profile: string; readonly warmup: number };
  readonly outcome: Omit<Outcome, 'partitions' | 'variables'>;
  readonly partitions: readonly PartitionView[];
  /** The file's first and last times, if it has any. */
  readonly span: readonly [from: number, to: number] | null;
  /** `listed` has the alarms first, then the open ones, and then the longest. */
  readonly incidents: {
    readonly total: number;
    readonly open: number;
    readonly listed: readonly Incident[];
  };
  /** By row. */
  readonly activity: readonly Period[];
  /** Samples, each in row order. `refused` also has the readings with a bad value. */
  readonly accepted: readonly ReportPoint[];
  readonly refused: readonly ReportPoint[];
  readonly deviceCount: number;
  /** The devices with the most refusals, worst first, each with a sample of its readings. */
  readonly devices: readonly (DeviceView & { readonly series: readonly Point[] })[];
  /** What each reject rate does to the first `ratedRows` rows. */
  readonly rates: readonly { readonly rate: number; readonly rejected: number }[];
  readonly ratedRows: number;
}

/** What `weir report` shows. */
export interface StackPage extends Pick<Report, 'source' | 'span' | 'incidents' | 'deviceCount'> {
  readonly version: string;
  readonly madeAt: number;
  readonly timeZone: string;
  /** Their names. */
  readonly variables: readonly string[];
  readonly months: readonly string[];
  readonly completeness: readonly Completeness[];
  /** The latest first. */
  readonly edits: readonly EditRecord[];
  readonly editCount: number;
}
