/** A shard's whole state. A gate reads it, takes one step, and replaces it on condition that nobody else has. */
import type { Outgoing } from '../../aws/queues.js';
import type { IncidentRecord } from '../../model/notice.js';
import type { Quarantined } from '../../model/quarantined.js';
import type { Draft, Hindsight } from '../../model/annotation.js';
import type { OverviewUpdate } from '../../model/tally/overview.js';
import type { HeldParcel } from './parcel.js';
import type { Listing } from '../../aws/directory.js';

export interface Checkpoint {
  /** 0 before anything has been written. */
  readonly revision: number;
  /** Later than the one before, whatever the clocks say. */
  readonly writtenAt: number;
  readonly devices: ReadonlyMap<string, PackedDevice>;
  /** Oldest first. */
  readonly held: readonly HeldParcel[];
  /** Whether the alarms have yet to see some of those, in the warm-up. */
  readonly hasUnwatched?: boolean;
  /** The ids of the latest messages. One that comes again is not taken again. */
  readonly taken: readonly string[];
  /** The fingerprints of the latest readings, which the lake may not have yet. */
  readonly recent: readonly Fingerprints[];
  /** What the step that wrote it has to send. It is sent before any further step. */
  readonly outbox: Outbox;
  /** Set once the shard has given way to parts, whose names have so many more bits. It is done once they exist. */
  readonly split?: { readonly bits: number; readonly isDone: boolean };
}

/** A step unpacks only the devices that it touches. */
export interface PackedDevice {
  /** When it will be overdue. Infinity if it is not expected. */
  readonly dueAt: number;
  /** When it is forgotten, unless it is heard again. */
  readonly expiresAt: number;
  readonly v: number;
  readonly data: Uint8Array;
}

export interface Fingerprints {
  readonly until: number;
  readonly values: Float64Array;
}

/** Sending any of it again is harmless. */
export interface Outbox {
  readonly messages: readonly Outgoing[];
  readonly payloads: readonly Quarantined[];
  /** Openings and closings, in order. */
  readonly incidents: readonly (IncidentRecord & { readonly isUntold?: boolean })[];
  /** What the checks have found out about values of earlier steps. */
  readonly hindsight: readonly Draft<Hindsight>[];
  /** Devices for the roster. */
  readonly joined: readonly string[];
  readonly delta?: { readonly learned: readonly Uint8Array[]; readonly update: OverviewUpdate };
}

export const EMPTY_OUTBOX: Outbox = {
  messages: [],
  payloads: [],
  incidents: [],
  hindsight: [],
  joined: [],
};

export const EMPTY_CHECKPOINT: Checkpoint = {
  revision: 0,
  writtenAt: 0,
  devices: new Map(),
  held: [],
  taken: [],
  recent: [],
  outbox: EMPTY_OUTBOX,
};

/** A listing's `dueAt` if its shard holds readings to judge, and if it has work that needs no model. */
export const [DUE_AFTER_WARM_UP, DUE_NOW] = [0, 1];

export function listingOf(
  shard: string,
  { revision, devices, held, hasUnwatched }: Checkpoint,
): Listing {
  let dueAt = hasUnwatched
    ? DUE_NOW
    : held.length > 0
      ? DUE_AFTER_WARM_UP
      : Number.MAX_SAFE_INTEGER;
  for (const device of devices.values()) dueAt = Math.min(dueAt, device.dueAt);
  return { shard, revision, dueAt };
}
