/** The life of a fault: it is noticed, opens as an incident if it lasts, and closes once it has stayed away. */
import { TAUGHT } from '../../model/finding.js';
import type { Incident, IncidentKind } from '../../model/incident.js';
import { shortHash } from '../../hash.js';
import { DEFAULT_TYPE } from '../../names.js';
import { HOUR, MINUTE } from '../../time.js';
import { INCIDENT } from '../parameters/health.js';
import type { DeviceHealth, Fault, Tracking } from './state.js';

/**
 * A variable's kinds, from the least specific. An open incident's kind moves only down this list, so it
 * cannot flap.
 */
const KIND_ORDER: readonly IncidentKind[] = [
  'drifting',
  'shifted',
  'noisy',
  'stuck',
  'range',
  'unreadable',
  'missing',
];

/** What one reading shows to be wrong. */
export interface Symptom {
  readonly variable: string | null;
  readonly kind: IncidentKind;
  readonly at: number;
  /** When it began, if that was before this reading. */
  readonly since?: number;
  /** Whether it has lasted long enough already, so that it opens at once. */
  readonly certain?: boolean;
  /** Whether it says little about the kind, as a spike does. */
  readonly vague?: boolean;
  readonly expected?: Incident['expected'];
  /** The sentence, for a fault that has lasted this many milliseconds. */
  readonly describe: (lasted: number) => string;
}

/** A variable can have one fault that the checks found, of any kind, and one that a model did. */
export function faultOfVariable(
  { faults }: DeviceHealth,
  variable: string,
  kind?: IncidentKind,
): Fault | undefined {
  return faults.find(
    (fault) => fault.variable === variable && (fault.kind === TAUGHT) === (kind === TAUGHT),
  );
}

export function faultOfDevice({ faults }: DeviceHealth, kind: IncidentKind): Fault | undefined {
  return faults.find((fault) => fault.variable === null && fault.kind === kind);
}

export function recordSymptom(tracking: Tracking, symptom: Symptom): Fault {
  const { health } = tracking;
  const { variable, kind, at } = symptom;
  const known =
    variable === null ? faultOfDevice(health, kind) : faultOfVariable(health, variable, kind);
  const fault = known ?? begin(health, symptom);
  if (kind !== 'silent') fault.readings++;
  if (fault.good > 0) fault.lull = Math.max(fault.lull, at - fault.goodSince);
  fault.lastAt = fault.goodSince = Math.max(at, fault.lastAt);
  fault.good = 0;
  weighKind(fault, symptom);

  if (!fault.report && (symptom.certain || hasLasted(fault))) {
    open(tracking, fault, symptom);
  } else if (fault.report && fault.kind === kind) {
    fault.report = { ...fault.report, ...wordsOf(fault, symptom) };
  }
  return fault;
}

/** Records a reading that does not show the fault. */
export function recordGood(tracking: Tracking, fault: Fault, at: number): void {
  if (fault.good++ === 0) fault.goodSince = Math.max(at, fault.lastAt);
  const isOver = fault.report
    ? fault.good >= INCIDENT.recoveryReadings && at - fault.goodSince >= recoveryTime(fault)
    : fault.good >= INCIDENT.forgetReadings;
  if (isOver) end(tracking, fault, fault.goodSince);
}

/** Forgets a fault, and closes its incident if it has one. */
export function end({ health, changes }: Omit<Tracking, 'setup'>, fault: Fault, at: number): void {
  health.faults = health.faults.filter((other) => other !== fault);
  const incident = incidentOf(health, fault);
  if (incident) changes.push({ ...incident, closedAt: Math.max(at, incident.openedAt) });
}

/** Null for a fault that has not opened. */
export function incidentOf({ device }: DeviceHealth, fault: Fault): Incident | null {
  const { variable, kind, startedAt, readings, report } = fault;
  if (!report) return null;
  const { id, openedAt, ...words } = report;
  return { id, device, variable, kind, startedAt, openedAt, closedAt: null, readings, ...words };
}

function begin(health: DeviceHealth, { variable, kind, at, since = at }: Symptom): Fault {
  const fault = {
    ...{ variable, kind, lead: 0, startedAt: since, readings: 0, lastAt: at },
    ...{ good: 0, goodSince: at, lull: 0, lag: 0, report: null },
  };
  health.faults.push(fault);
  return fault;
}

/** The kind is that of most of the recent readings. */
function weighKind(fault: Fault, { kind, vague, certain }: Symptom): void {
  if (vague) return;
  if (kind === fault.kind) {
    fault.lead = Math.min(fault.lead + 1, INCIDENT.kindReadings);
    return;
  }
  if (fault.report && KIND_ORDER.indexOf(kind) < KIND_ORDER.indexOf(fault.kind)) return;
  if (--fault.lead <= 0 || certain) Object.assign(fault, { kind, lead: 1 });
}

function hasLasted({ kind, readings, startedAt, lastAt }: Fault): boolean {
  // A backlog brings many old times at once, so only time shows that a clock is wrong.
  if (readings >= INCIDENT.manyReadings && kind !== 'clock') return true;
  return readings >= INCIDENT.readings && lastAt - startedAt >= INCIDENT.minutes * MINUTE;
}

/** For how long a sensor must be good to have recovered. It is longer for a fault that comes and goes. */
function recoveryTime({ startedAt, lastAt, lull }: Fault): number {
  return Math.max(
    Math.min(lastAt - startedAt, INCIDENT.recoveryHours * HOUR),
    Math.min(INCIDENT.lulls * lull, INCIDENT.mostHours * HOUR),
  );
}

function open({ setup, health, changes }: Tracking, fault: Fault, symptom: Symptom): void {
  // Faults of the whole device can start together, and never change their kind.
  const subject =
    fault.kind === TAUGHT ? [fault.kind, fault.variable] : (fault.variable ?? [fault.kind]);
  const name = [setup.type ?? DEFAULT_TYPE, health.device, subject, fault.startedAt];
  const id = shortHash(JSON.stringify(name));
  fault.report = { id, openedAt: fault.lastAt, ...wordsOf(fault, symptom) };
  changes.push(incidentOf(health, fault) as Incident);
}

function wordsOf(fault: Fault, symptom: Symptom): Pick<Incident, 'detail' | 'expected'> {
  const detail = symptom.describe(fault.lastAt - fault.startedAt);
  return { detail, expected: symptom.expected ?? null };
}
