import { iso } from '../time.js';
import { SEVERITIES, type INCIDENT_KINDS } from '../config/kinds.js';

export type Severity = (typeof SEVERITIES)[number];

export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** One fault of a device or of one of its variables, or an alarm. Times are in milliseconds since 1970. */
export interface Incident {
  /** Follows from the device type, the device, the variable and the start. It stays when the kind changes. */
  readonly id: string;
  readonly device: string;
  /** Null for the whole device. */
  readonly variable: string | null;
  readonly kind: IncidentKind;
  /** When the fault began, and when Weir knew. */
  readonly startedAt: number;
  readonly openedAt: number;
  /** When the sensor recovered, or an operator closed the incident. Null while it is open. */
  readonly closedAt: number | null;
  /** How many readings showed the fault. */
  readonly readings: number;
  /** The fault as a plain sentence. */
  readonly detail: string;
  /** The band that the values should have been in. Null where there is none. */
  readonly expected: readonly [low: number, high: number] | null;
  /** For an alarm: its rule's name, and the severity that the rule had when it opened. */
  readonly rule?: string;
  readonly severity?: Severity;
  /** Somebody has said that they are seeing to it. */
  readonly acknowledged?: Acknowledgement;
}

export interface Acknowledgement<Time = number> {
  readonly author: string;
  readonly at: Time;
  readonly note: string;
}

/** What can be told of an incident, in the order in which it happens. */
export const EVENTS = ['opened', 'acknowledged', 'closed'] as const;
export type IncidentEvent = (typeof EVENTS)[number];

export function eventOf({ closedAt, acknowledged }: Incident): IncidentEvent {
  return closedAt !== null ? 'closed' : acknowledged ? 'acknowledged' : 'opened';
}

/** An incident that is no alarm counts as a warning. */
export function severityOf({ severity = 'warning' }: Pick<Incident, 'severity'>): Severity {
  return severity;
}

/** Sorts alarms before other incidents, and the gravest first. */
export function alarmsFirst(a: Pick<Incident, 'severity'>, b: Pick<Incident, 'severity'>): number {
  const rank = ({ severity }: typeof a): number =>
    severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length;
  return rank(a) - rank(b);
}

/** Its kind, or for an alarm such words as "critical alarm warm". */
export function kindInWords({
  kind,
  severity,
  rule,
}: Pick<Incident, 'kind' | 'severity' | 'rule'>): string {
  return rule === undefined ? kind : `${severity} alarm ${rule}`;
}

/** An incident as users get it, with ISO 8601 times. */
export interface IncidentJson extends Omit<
  Incident,
  'startedAt' | 'openedAt' | 'closedAt' | 'acknowledged'
> {
  readonly startedAt: string;
  readonly openedAt: string;
  readonly closedAt: string | null;
  readonly acknowledged?: Acknowledgement<string>;
}

export function incidentJson(incident: Incident): IncidentJson {
  const { startedAt, openedAt, closedAt, acknowledged } = incident;
  return {
    ...incident,
    startedAt: iso(startedAt),
    openedAt: iso(openedAt),
    closedAt: closedAt === null ? null : iso(closedAt),
    acknowledged: acknowledged && { ...acknowledged, at: iso(acknowledged.at) },
  };
}

/** The kinds that are about a sensor's values, and so can turn out to be right. */
export const VALUE_KINDS: readonly Incident['kind'][] = [
  'stuck',
  'shifted',
  'noisy',
  'drifting',
  'range',
  'taught',
];
