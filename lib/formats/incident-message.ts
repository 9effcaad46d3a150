/** What users receive about incidents: JSON for programs, and words for people. */
import type { Bulletin } from '../model/bulletin.js';
import {
  incidentJson,
  kindInWords,
  type Incident,
  type IncidentJson,
  eventOf,
  type IncidentEvent,
} from '../model/incident.js';
import type { IncidentRecord, Resolution } from '../model/notice.js';
import { count, counted } from '../model/wording.js';
import { minuteOf } from '../engine/health/wording.js';
import { DEFAULT_TYPE } from '../names.js';
import { PUBLISHED_VERSIONS } from './published.js';

export type PublishedIncident = IncidentJson & Omit<IncidentRecord, keyof Incident>;

/** Sent at least once, and always under the same `id`. */
export interface IncidentNotification {
  readonly v: typeof PUBLISHED_VERSIONS.incidents;
  readonly id: string;
  /** The name of the Weir. */
  readonly weir: string;
  readonly event: IncidentEvent;
  readonly kind: IncidentRecord['kind'];
  readonly summary: string;
  /** How many incidents it is about. `incidents` has the first 50. */
  readonly count: number;
  readonly incidents: readonly PublishedIncident[];
}

export function published(incident: IncidentRecord): PublishedIncident {
  return { ...incident, ...incidentJson(incident) } as PublishedIncident;
}

export function notificationOf(weir: string, bulletin: Bulletin): IncidentNotification {
  const { id, notices, incidents } = bulletin;
  return {
    v: PUBLISHED_VERSIONS.incidents,
    id,
    weir,
    event: eventOf(incidents[0]),
    kind: incidents[0].kind,
    summary: summaryOf(bulletin),
    count: notices.length,
    incidents: incidents.map(published),
  };
}

const STATES = { opened: 'Open', acknowledged: 'Acknowledged', closed: 'Closed' };

function summaryOf({ notices, devices, groups, incidents: [first] }: Bulletin): string {
  const { device, variable } = first;
  const [state, kind] = [STATES[eventOf(first)], kindInWords(first)];
  if (notices.length === 1) {
    return `${state}: ${device}${variable === null ? '' : ` ${variable}`} (${kind})`;
  }
  const where = groups.length > 0 && groups.length <= 3 ? `, in ${groups.join(', ')}` : '';
  return `${state}: ${counted(devices, 'device')} (${kind})${where}`;
}

const ENDINGS: Record<Resolution | 'recovered', string> = {
  recovered: 'It recovered at',
  real: 'An operator said that it was real at',
  recalibrated: 'An operator said that it was moved or recalibrated at',
  retired: 'The device was retired at',
};

/** @param listed How many of its incidents to describe. Default: all that it has. */
export function wordsOf(weir: string, bulletin: Bulletin, listed?: number): string {
  const { id, notices } = bulletin;
  const incidents = bulletin.incidents.slice(0, listed);
  const unlisted = notices.length - incidents.length;
  const isOpen = incidents[0].closedAt === null;
  return [
    summaryOf(bulletin),
    ...incidents.map(paragraphOf),
    ...(unlisted > 0 ? [`And ${count(unlisted)} more.`] : []),
    ...(isOpen
      ? ['`weir incidents` lists all that is open, and `weir console` shows the readings.']
      : []),
    `Weir ${weir}, notification ${id}`,
  ].join('\n\n');
}

function endingOf({ kind, resolution }: IncidentRecord): string {
  if (kind !== 'alarm' || resolution === 'retired') return ENDINGS[resolution ?? 'recovered'];
  return resolution ? 'An operator closed it at' : 'It ended at';
}

function paragraphOf(incident: IncidentRecord): string {
  const { id, device, type, group, detail, startedAt, closedAt, acknowledged } = incident;
  const about = [type === DEFAULT_TYPE ? [] : type, group ?? []].flat().join(', ');
  const ending = closedAt === null ? '' : ` ${endingOf(incident)} ${minuteOf(closedAt)} UTC.`;
  return [
    `${device}${about && ` (${about})`}: ${detail}.`,
    `It began at ${minuteOf(startedAt)} UTC.${ending}`,
    ...(acknowledged && closedAt === null
      ? [`${acknowledged.author} is seeing to it. ${acknowledged.note}`.trim()]
      : []),
    `Incident ${id}`,
  ].join('\n');
}
