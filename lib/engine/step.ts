/** The engine. The gate, replay and import are three loops around `step`, so they decide alike. */
import { groupOf } from '../config/groups.js';
import type { Incident } from '../model/incident.js';
import {
  invalid,
  isReading,
  type Reading,
  type Unreadable,
  type Verdict,
} from '../model/reading.js';
import type { Device } from './device.js';
import type { Gate, Learner } from './gate/index.js';
import { declareSilent, silentAt, trackReading, type HealthSetup } from './health/index.js';
import type { Revision } from '../model/revision.js';
import type { Fleet } from './fleet.js';
import { watchReading } from './rules/watch.js';

/** One reading, or one part of a message that could not be read. */
export interface Arrival {
  readonly input: Reading | Unreadable;
  /** Its own time, or else that of its message. A file's row may have neither. */
  readonly time: number | null;
  /** Null where that is not known, or no incidents are wanted. It then says nothing of its device's health. */
  readonly receivedAt: number | null;
  /** The partition that it was sent to, if any. */
  readonly home: string | null;
  /** The model was fitted to it, and so does not learn from it again. */
  readonly isFitted: boolean;
  /** The alarms have seen it already, while it waited for the warm-up to end. */
  readonly isWatched?: boolean;
}

/** Says that whatever was received before `until` has been given to the engine. */
export interface Tick {
  readonly until: number;
  /**
   * The earliest time at which a device may be declared silent, so that Weir's own outage makes none so.
   *
   * @param allowed For how many milliseconds the device may be quiet.
   * @param wasPutOff Whether an earlier tick has given it more time already.
   */
  notBefore(allowed: number, wasPutOff: boolean): number;
}

export interface Judging {
  readonly setup: HealthSetup;
  /** Absent during the warm-up, when only what is unreadable can be judged. */
  readonly gate?: Gate;
  /** Collects the statistics for the next exchange. */
  readonly learner?: Learner;
}

export interface Stepped<A extends Arrival> {
  /** One for each arrival, in order. */
  readonly verdicts: (readonly [arrival: A, verdict: Verdict])[];
  readonly revisions: Revision[];
  /** Those that opened or closed, in order. */
  readonly incidents: Incident[];
}

/**
 * Judges arrivals, each device's in time order, and finds the devices that have gone silent. It uses
 * no clock and no storage, and changes only the fleet and the learner.
 */
export function step<A extends Arrival>(
  fleet: Fleet,
  inputs: Iterable<A | Tick>,
  judging: Judging,
): Stepped<A> {
  const stepped: Stepped<A> = { verdicts: [], revisions: [], incidents: [] };
  for (const next of inputs) {
    if ('input' in next) judge(fleet, next, judging, stepped);
    else stepped.incidents.push(...findSilent(fleet, next, judging.setup));
  }
  return stepped;
}

/**
 * Runs only the alarms on a reading that must wait for the warm-up to end.
 * @returns The alarms that opened or closed.
 */
export function watch(
  fleet: Fleet,
  { input, time, receivedAt }: Arrival & { readonly receivedAt: number },
  setup: HealthSetup,
): readonly Incident[] {
  if (!isReading(input) || input.device === null) return [];
  const device = fleet.device(input.device);
  device.lastSeen = Math.max(device.lastSeen, receivedAt);
  device.health.group = groupOf(setup, input)?.name ?? null;
  const changes: Incident[] = [];
  watchReading(setup, device.health, { ...input, time }, receivedAt, [], changes);
  return changes;
}

function judge<A extends Arrival>(
  fleet: Fleet,
  arrival: A,
  { setup, gate, learner }: Judging,
  out: Stepped<A>,
): void {
  const { input, time, receivedAt, home } = arrival;
  const name = input.device;
  const device = name === null ? null : fleet.device(name);
  const reading = isReading(input) ? (input.time === time ? input : { ...input, time }) : null;
  if (reading && !gate) throw new Error('A reading cannot be judged during the warm-up.');

  const judgement = reading && gate?.judge(reading, home, device && device.history);
  out.verdicts.push([arrival, judgement ?? invalid(input as Unreadable)]);
  if (judgement) {
    if (judgement.revisions.length > 0) out.revisions.push(...judgement.revisions);
    if (!arrival.isFitted) learner?.add(reading, judgement);
  }
  if (name === null || !device || receivedAt === null) return;

  const changes = trackReading(setup, device.health, {
    device: name,
    time: input.time,
    receivedAt,
    values: reading && reading.values,
    tags: reading?.tags,
    detail: reading ? undefined : (input as Unreadable).detail,
    findings: judgement?.findings ?? [],
    late: judgement?.late ?? false,
    idle: judgement?.idle,
    history: device.history,
  });
  if (changes.length > 0) out.incidents.push(...changes);
  if (judgement && !arrival.isWatched)
    watchReading(setup, device.health, reading, receivedAt, judgement.findings, out.incidents);
  if (device.retiredAt !== null && receivedAt > device.retiredAt) device.retiredAt = null;
  fleet.expect(name, overdueAt(setup, device) ?? Infinity);
}

function overdueAt(setup: HealthSetup, { health, retiredAt }: Device): number | null {
  return retiredAt === null ? silentAt(setup, health) : null;
}

function findSilent(fleet: Fleet, tick: Tick, setup: HealthSetup): Incident[] {
  const opened: Incident[] = [];
  for (const [name, expectedAt] of fleet.overdue(tick.until)) {
    const device = fleet.device(name);
    const { health } = device;
    // The configuration can have changed since the device was last heard.
    const dueAt = overdueAt(setup, device);
    if (dueAt === null) continue;
    const allowed = dueAt - (health.heardAt ?? dueAt);
    const soonest = Math.max(dueAt, tick.notBefore(allowed, expectedAt > dueAt));
    if (soonest > tick.until) fleet.expect(name, soonest);
    else opened.push(...declareSilent(setup, health, Math.max(soonest, expectedAt)));
  }
  return opened;
}
