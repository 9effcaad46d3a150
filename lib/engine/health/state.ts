import type { HealthSettings } from '../../config/sections.js';
import type { Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Incident, IncidentKind } from '../../model/incident.js';
import type { Value } from '../../model/values.js';
import type { Watch } from '../rules/streams.js';
import type { GateSetup } from '../setup.js';
import { newRhythm, type Rhythm } from './rhythm.js';

/** The part of a configuration that incidents need. */
export interface HealthSetup extends GateSetup {
  /** The device type. Default: `readings`. */
  readonly type?: string;
  readonly weir?: { readonly health?: HealthSettings };
}

/** One judged reading, or one message that could not be read. */
export interface HealthInput {
  readonly device: string;
  /** By the device's own clock, if it sent one. */
  readonly time: number | null;
  readonly receivedAt: number;
  /** Null for a message that could not be read. */
  readonly values: readonly Value[] | null;
  /** Why it could not be read, in words. */
  readonly detail?: string;
  /** They may put the device in a group. */
  readonly tags?: Readonly<Record<string, string>>;
  readonly findings: readonly Finding[];
  /** Whether the reading is from a backlog. */
  readonly late: boolean;
  /** The places of the variables whose `onlyWhen` is false. */
  readonly idle?: readonly number[];
  /** The device's history, with the reading recorded in it. */
  readonly history: DeviceHistory | null;
}

/** What is remembered of a device to find its incidents. It is plain data, and is stored in its shard's checkpoint. */
export interface DeviceHealth {
  /** Its name, and its group's. The name is empty until it has been heard. */
  device: string;
  group: string | null;
  /** When its last message was received. */
  heardAt: number | null;
  rhythm: Rhythm;
  /** Whether it has been declared silent since. */
  overdue: boolean;
  /** A hash of the names of the variables that `presence` is about, in their order. */
  layout: number;
  presence: Presence[];
  /** At most one for each variable, besides a model's, and one of each kind for the whole device. */
  faults: Fault[];
  /** Absent while no rule raises an alarm for it. */
  watch?: Watch;
}

/** How a variable comes: not so far, in every reading, or by a rhythm of its own. */
export type Presence = 'never' | 'always' | Occasional;

export interface Occasional {
  readonly rhythm: Rhythm;
  /** For how many seconds the device has been sending without it. */
  absentSeconds: number;
}

/** Something that is wrong. It becomes an incident if it lasts. */
export interface Fault {
  readonly variable: string | null;
  kind: IncidentKind;
  /** By how many recent readings that kind outnumbers the others. At 0 the kind changes. */
  lead: number;
  readonly startedAt: number;
  /** How many readings have shown it, and when the last one did. */
  readings: number;
  lastAt: number;
  /** How many good readings have come in a row since, and when the first of them did. */
  good: number;
  goodSince: number;
  /** The longest that it has stayed away before coming back, in milliseconds. */
  lull: number;
  /** For a wrong clock: by how many milliseconds it was behind at the start. */
  lag: number;
  /** Null until it has opened. */
  report: Pick<Incident, 'id' | 'openedAt' | 'detail' | 'expected' | 'acknowledged'> | null;
}

export function newHealth(): DeviceHealth {
  return {
    device: '',
    group: null,
    heardAt: null,
    rhythm: newRhythm(),
    overdue: false,
    layout: 0,
    presence: [],
    faults: [],
  };
}

/** A device's health while one reading is recorded in it. */
export interface Tracking {
  readonly setup: HealthSetup;
  readonly health: DeviceHealth;
  /** The incidents that have opened or closed, in order. */
  readonly changes: Incident[];
}
