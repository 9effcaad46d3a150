/** A checkpoint's devices as a `Fleet` for the engine, and back. */
import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import type { Health } from '../../model/messages.js';
import { noticeKey, type IncidentChange } from '../../model/notice.js';
import { newDevice, type Device } from '../../engine/device.js';
import { Fleet, type StoredDevice } from '../../engine/fleet.js';
import { pack, unpack } from '../../formats/encodings.js';
import { DamagedRecordError } from '../../formats/format.js';
import { deviceFormat } from './formats/index.js';
import { alarmsInWords, openFaults, silentAt } from '../../engine/health/index.js';
import { quarantineId, sourceOf } from '../../formats/keys.js';
import { storeMessages } from '../store-messages.js';
import { DAY } from '../../time.js';
import type { Checkpoint, Outbox, PackedDevice } from './checkpoint.js';

/** How long a silent device is remembered. An erased one's name outlasts any message of its own in a queue. */
const KEPT_DAYS = { silent: 400, erased: 15 };

/** A device as an earlier release left it, with the openings and closings that it had yet to report. */
export interface Inherited {
  readonly device: Device;
  readonly unreported: readonly IncidentChange[];
}

export class ShardFleet extends Fleet {
  private readonly changes: Outbox['incidents'][number][] = [];
  private readonly spoilt = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly before: Checkpoint['devices'],
    inherited: ReadonlyMap<string, Inherited> = new Map(),
  ) {
    const stored = new Map<string, StoredDevice>();
    for (const [name, packed] of before)
      stored.set(name, { dueAt: packed.dueAt, open: () => unpackDevice(name, packed) });
    super(stored);
    for (const [name, { device, unreported }] of inherited) {
      this.replace(name, device);
      this.report(unreported);
    }
  }

  /** Puts another state in a device's place, or takes note of changes to the one that it has. */
  replace(name: string, device: Device): void {
    Object.assign(this.device(name), device);
    this.expect(
      name,
      (device.retiredAt === null ? silentAt(this.config, device.health) : null) ?? Infinity,
    );
  }

  /** @param isUntold They are recorded, and nobody is notified. */
  report(changes: readonly IncidentChange[], isUntold?: true): void {
    for (const change of changes) {
      this.changes.push({
        ...change,
        type: this.config.type,
        group: this.device(change.device).health.group,
        isUntold,
      });
    }
  }

  /** Leaves a device as the checkpoint had it, after a step that failed half way. */
  discard(name: string): void {
    this.spoilt.add(name);
  }

  /** The devices for the next checkpoint, and what their changes give its outbox. */
  close(
    now: number,
  ): Pick<Checkpoint, 'devices'> & Pick<Outbox, 'messages' | 'incidents' | 'joined'> {
    const devices = new Map([...this.before].filter(([, { expiresAt }]) => expiresAt > now));
    const joined: string[] = [];
    for (const { name, device, dueAt } of this.opened()) {
      const { lastSeen, erasedAt } = device;
      if (this.spoilt.has(name) || (lastSeen === 0 && erasedAt === null)) continue;
      const expiresAt = now + (lastSeen > 0 ? KEPT_DAYS.silent : KEPT_DAYS.erased) * DAY;
      const known = this.before.get(name);
      if (lastSeen > 0 && (!known || erasedAt !== null)) joined.push(name);
      devices.set(name, { dueAt, expiresAt, ...pack(deviceFormat, device) });
    }
    const incidents = this.changes.filter(({ device }) => !this.spoilt.has(device));
    const { name: partition } = this.config.partitions[0];
    const told = groupBy(
      incidents.filter(({ isUntold }) => !isUntold),
      ({ device }) => device,
    );
    const health = [...told].map(([name, own]) => ({
      partition,
      health: this.healthOf(name, own, now),
    }));
    const messages = storeMessages(this.config, health);
    return { devices, messages, incidents, joined };
  }

  /** What the summaries are told of a device whose incidents have changed. */
  private healthOf(device: string, changes: readonly IncidentChange[], now: number): Health {
    const { run, health } = this.device(device);
    const open = openFaults(health);
    const id = changes.map((change) => noticeKey(change)).join();
    return {
      source: quarantineId(sourceOf({ id, receivedAt: now }), 0),
      ...{ device, time: now, receivedAt: now },
      refusedInARow: run >= this.config.weir.summaries.unhealthyAfter ? run : 0,
      reason: open.at(0)?.kind ?? null,
      incidents: open.length,
      alarms: changes.some(({ kind }) => kind === 'alarm') ? alarmsInWords(health) : undefined,
    };
  }
}

/** A device whose state is damaged starts afresh, so that it does not stop its shard. */
export function unpackDevice(name: string, packed: PackedDevice): Device {
  try {
    const device = unpack(deviceFormat, packed);
    // MessagePack does not keep half a surrogate pair.
    device.health.device = name;
    return device;
  } catch (error) {
    if (error instanceof DamagedRecordError) return newDevice(name);
    throw error;
  }
}
