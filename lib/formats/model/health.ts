/** A device's health as version 2 of the ledger holds it. A change here needs a new version of the ledger. */
import { decode, encode } from '@msgpack/msgpack';
import * as z from 'zod';
import { INCIDENT_KINDS } from '../../domain/incident.js';
import type { Rhythm } from '../../health/rhythm.js';
import type { DeviceHealth, Fault, Presence } from '../../health/state.js';
import { number, text } from '../fields.js';
import { CompactReader, CompactWriter } from './compact.js';

const bytes = z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored));

const report = z.tuple([text, number, text, z.tuple([number, number]).nullable()]);

/** The variable, the kind, the start, the counts and times in the order of `packFault`, and the report. */
const fault = z.tuple([
  text.nullable(),
  z.enum(INCIDENT_KINDS),
  number,
  z.tuple([number, number, number, number, number, number, number]),
  report.nullable(),
]);

/** The numbers, the group and the faults. */
const stored = z.tuple([bytes, text.nullable(), z.array(fault)]);

/** A presence is stored as its place here, or else as its seconds of absence after these. */
const PLAIN = ['never', 'always'] as const;

/** The device's name is left out, since it is the ledger's key. */
export function encodeHealth(health: DeviceHealth): Uint8Array {
  const out = new CompactWriter();
  out.flags(health.heardAt !== null, health.overdue);
  if (health.heardAt !== null) out.real(health.heardAt, 8);
  writeRhythm(out, health.rhythm);
  out.count(health.layout);
  out.count(health.presence.length);
  for (const presence of health.presence) writePresence(out, presence);
  return encode([out.finish(), health.group, health.faults.map(packFault)]).slice();
}

export function decodeHealth(packed: Uint8Array, device: string): DeviceHealth {
  const [numbers, group, faults] = stored.parse(decode(packed));
  const input = new CompactReader(numbers);
  const [wasHeard, overdue] = input.flags(2);
  return {
    device,
    group,
    heardAt: wasHeard ? input.real(8) : null,
    rhythm: readRhythm(input),
    overdue,
    layout: input.count(),
    presence: input.list(() => readPresence(input)),
    faults: faults.map(unpackFault),
  };
}

function writeRhythm(out: CompactWriter, { experience, steadiness, longest, usual }: Rhythm): void {
  for (const count of [8 * experience + steadiness, longest, usual]) out.count(count);
}

function readRhythm(input: CompactReader): Rhythm {
  const [both, longest, usual] = [input.count(), input.count(), input.count()];
  return { experience: Math.floor(both / 8), longest, usual, steadiness: both % 8 };
}

function writePresence(out: CompactWriter, presence: Presence): void {
  if (typeof presence === 'string') return out.count(PLAIN.indexOf(presence));
  out.count(PLAIN.length + presence.absentSeconds);
  writeRhythm(out, presence.rhythm);
}

function readPresence(input: CompactReader): Presence {
  const code = input.count();
  return PLAIN.at(code) ?? { rhythm: readRhythm(input), absentSeconds: code - PLAIN.length };
}

function packFault(own: Fault): unknown[] {
  const { variable, kind, startedAt, lead, readings, lastAt, good, goodSince, lull, lag, report } =
    own;
  const counts = [lead, readings, lastAt - startedAt, good, goodSince - lastAt, lull, lag];
  const words = report && [report.id, report.openedAt, report.detail, report.expected];
  return [variable, kind, startedAt, counts, words];
}

function unpackFault([variable, kind, startedAt, counts, words]: z.output<typeof fault>): Fault {
  const [lead, readings, lasted, good, untilGood, lull, lag] = counts;
  const lastAt = startedAt + lasted;
  return {
    ...{ variable, kind, lead, startedAt, readings, lastAt, good, lull, lag },
    goodSince: lastAt + untilGood,
    report: words && { id: words[0], openedAt: words[1], detail: words[2], expected: words[3] },
  };
}
