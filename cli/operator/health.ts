/** Incidents, devices and overrides, as the commands print them. */
import type {
  DeviceInfo,
  IncidentRecord,
  Overrides,
  Relearned,
  Status,
  TimedValue,
} from '../../lib/client/index.js';
import { alarmsFirst, kindInWords } from '../../lib/model/incident.js';
import { published } from '../../lib/formats/incident-message.js';
import { DEFAULT_TYPE } from '../../lib/names.js';
import { iso } from '../../lib/time.js';
import { count, counted, printable, tableOf } from '../terminal.js';
import { typeColumn } from './listing.js';

const IN_STATUS = 10;

/** A time to the second. */
export function moment(time: number): string {
  return iso(time).replace(/\.\d+Z$/, 'Z');
}

export function incidentTable(incidents: readonly IncidentRecord[]): string {
  const isAnyClosed = incidents.some(({ closedAt }) => closedAt !== null);
  return tableOf(incidents, {
    id: ({ id }) => id,
    type: typeColumn(incidents),
    device: ({ device }) => device,
    kind: kindInWords,
    started: ({ startedAt }) => moment(startedAt),
    closed: isAnyClosed && (({ closedAt }) => (closedAt === null ? 'open' : moment(closedAt))),
    settled: incidents.some(({ settled }) => settled) && (({ settled = '-' }) => settled),
    'seen to by':
      incidents.some(({ acknowledged }) => acknowledged) &&
      (({ acknowledged }) => acknowledged?.author ?? '-'),
    detail: ({ detail }) => detail,
  });
}

/** What `weir status` leads with. */
export function formatAttention(types: readonly Status[]): string {
  const open = types
    .flatMap(({ incidents }) => incidents)
    .sort((a, b) => alarmsFirst(a, b) || b.openedAt - a.openedAt);
  const isPartial = types.some(({ moreIncidents }) => moreIncidents);
  const lines =
    open.length === 0
      ? ['No open incidents.']
      : [
          `${isPartial ? 'More than ' : ''}${counted(open.length, 'open incident')}:`,
          incidentTable(open.slice(0, IN_STATUS)),
        ];
  if (open.length > IN_STATUS) lines.push('`weir incidents --open` lists them all.');
  return [
    ...lines,
    ...new Set(types.flatMap((own) => overrideLines(own.overrides))),
    ...types.flatMap(settingLines),
  ].join('\n');
}

function settingLines({ type, changedSettings }: Status): string[] {
  const shown = (value: unknown): string => (value === null ? 'not set' : JSON.stringify(value));
  const ofType = type === DEFAULT_TYPE ? '' : ` of type ${type}`;
  return changedSettings.map(({ setting, value, deployed, edit }) =>
    printable(
      `Changed by edit ${edit}: ${setting}${ofType} is ${shown(value)} (deployed: ${shown(deployed)}).`,
    ),
  );
}

export function overrideLines({ observeUntil, mutes }: Overrides): string[] {
  const muted = mutes.map(({ scope, name, type, from, until, note }) => {
    const start = from > Date.now() ? ` from ${moment(from)}` : '';
    const ofType = type === DEFAULT_TYPE ? '' : ` of type ${type}`;
    return printable(
      `Muted${start} until ${moment(until)}: ${scope} ${name}${ofType}${note ? ` (${note})` : ''}.`,
    );
  });
  if (observeUntil === null) return muted;
  return [`OBSERVE-ONLY until ${moment(observeUntil)}. \`weir observe --off\` ends it.`, ...muted];
}

export function deviceTable(devices: readonly DeviceInfo[]): string {
  return tableOf(devices, {
    device: ({ device }) => device,
    type: typeColumn(devices),
    group: devices.some(({ group }) => group !== null) && (({ group }) => group ?? '-'),
    'last heard': ({ lastHeard }) => moment(lastHeard),
    health: healthOf,
    'last reading': readingOf,
  });
}

function healthOf({ incidents, muted, retiredAt }: DeviceInfo): string {
  if (retiredAt !== null) return 'retired';
  const faults = incidents.map((own) => [own.variable ?? [], kindInWords(own)].flat().join(' '));
  return `${faults.join(', ') || 'ok'}${muted ? ' (muted)' : ''}`;
}

function readingOf({ lastReading }: DeviceInfo): string {
  if (!lastReading) return '-';
  const cells = Object.entries(lastReading.values).map(([name, value]) => {
    const quality = lastReading.qualities[name];
    return `${name}=${value ?? '?'}${quality === 'good' ? '' : ` (${quality})`}`;
  });
  return cells.join(' ');
}

export function deviceJson(device: DeviceInfo): object {
  const { lastHeard, lastReading, current, incidents, retiredAt } = device;
  return {
    ...device,
    lastHeard: iso(lastHeard),
    lastReading: lastReading && { ...lastReading, time: iso(lastReading.time) },
    current: currentJson(current),
    incidents: incidents.map(published),
    retiredAt: retiredAt === null ? null : iso(retiredAt),
  };
}

export function currentJson(current: Record<string, TimedValue>): object {
  const timed = Object.entries(current).map(([name, own]) => [
    name,
    { ...own, time: iso(own.time) },
  ]);
  return Object.fromEntries(timed) as object;
}

export function formatRelearned({ closed, released }: Relearned): string {
  return `Incidents closed: ${count(closed.length)}. Values released: ${count(released)}.`;
}
