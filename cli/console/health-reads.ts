/** What the console reads of the fleet's health. Each read is bounded, however large the fleet is. */
import { deviceInfo, devicePage, incidentPage, incidentSeries } from '../../lib/client/index.js';
import { overrides, typeStacks } from '../../lib/client/index.js';
import type { DeviceFilter, DeviceInfo, IncidentFilter } from '../../lib/client/index.js';
import type { Page, PageOptions, Stack } from '../../lib/client/index.js';
import { alarmsFirst } from '../../lib/model/incident.js';
import { isMuted, type IncidentRecord, type Mute } from '../../lib/model/notice.js';
import { UsageError } from '../../lib/errors.js';
import type { Health, IncidentChart, IncidentRow } from '../web/data.js';
import { toPoints } from './views.js';

const PAGE_ITEMS = 25;

/** Alarms, overrides and groups are those of every type, whatever the filter. */
export async function readHealth(
  stack: Stack,
  filter: IncidentFilter & PageOptions,
): Promise<Health> {
  const [{ items, next }, alarms, inForce] = await Promise.all([
    incidentPage(stack, { ...filter, limit: PAGE_ITEMS }),
    incidentPage(stack, { state: 'open', kind: 'alarm' }),
    overrides(stack),
  ]);
  const configs = typeStacks(stack).map(({ config }) => config);
  return {
    items: items.map((item) => toRow(item, inForce.mutes)),
    next,
    alarms: {
      ...alarms,
      items: alarms.items.sort(alarmsFirst).map((item) => toRow(item, inForce.mutes)),
    },
    overrides: inForce,
    observingTypes: configs.filter(({ gate }) => gate.observeOnly).map(({ type }) => type),
    groups: [...new Set(configs.flatMap(({ groups }) => groups.map(({ name }) => name)))],
  };
}

export async function readIncident(stack: Stack, { id }: { id: string }): Promise<IncidentChart> {
  const [{ points, withheld, peers, ...series }, { mutes }] = await Promise.all([
    incidentSeries(stack, id),
    overrides(stack),
  ]);
  const { incident } = series;
  const { variables } = stack.ofType(incident.type).config;
  return {
    ...series,
    incident: toRow(incident, mutes),
    frame: { variables, clock: 'time' },
    points: toPoints(variables, incident.device, points),
    withheld: toPoints(variables, incident.device, withheld),
    peers: peers.map((peer) => ({
      ...peer,
      points: toPoints(variables, peer.device, peer.points),
    })),
  };
}

function toRow(incident: IncidentRecord, mutes: readonly Mute[]): IncidentRow {
  return { ...incident, muted: isMuted(mutes, incident, Date.now()) };
}

/** A search is of every type. */
export function readDevices(
  stack: Stack,
  filter: DeviceFilter & PageOptions,
): Promise<Page<DeviceInfo>> {
  const type = filter.search ? undefined : stack.config.type;
  return devicePage(stack, { ...filter, type, limit: PAGE_ITEMS });
}

/** Null for a device that has not been heard, or has been erased. */
export function readDevice(
  stack: Stack,
  { device }: { device: string },
): Promise<DeviceInfo | null> {
  return deviceInfo(stack, device, { type: stack.config.type }).catch((error: unknown) => {
    if (error instanceof UsageError) return null;
    throw error;
  });
}
