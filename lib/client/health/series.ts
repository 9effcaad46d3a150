import type { Stack } from '../../store/stack.js';
import type { IncidentRecord } from '../../model/notice.js';
import { sensorKey, sensorOf } from '../../model/sensor.js';
import type { DeviceHistory } from '../../model/history.js';
import { band } from '../../model/wording.js';
import { MINUTE } from '../../time.js';
import type { TimeRange } from '../filters.js';
import { viewLake } from '../lake.js';
import { deviceSeries, type SeriesPoint } from '../series.js';
import { devicePage } from './devices.js';
import { findIncident } from './incidents.js';

const PEERS = 3;

/** The default range, in the device's intervals: before the start, after the end, and at most in all. */
const READINGS = { before: 150, after: 50, most: 600 };

export interface IncidentSeries {
  readonly incident: IncidentRecord;
  readonly from: number;
  readonly to: number;
  /** The band that the variable should have been in. Null where there is none. */
  readonly expected: readonly [low: number, high: number] | null;
  /** The device's readings in the range, with the values that were withheld. */
  readonly points: readonly SeriesPoint[];
  /** Those of the points from the incident's start whose value is in the quarantine. */
  readonly withheld: readonly SeriesPoint[];
  /** A few healthy devices of the same type and group. */
  readonly peers: readonly { readonly device: string; readonly points: readonly SeriesPoint[] }[];
}

/** What to draw of an incident. By default that is some hundreds of readings, up to its end or to now. */
export async function incidentSeries(
  stack: Stack,
  id: string,
  options: TimeRange = {},
): Promise<IncidentSeries> {
  const incident = await findIncident(stack, id);
  const { device, type, variable, startedAt, closedAt } = incident;
  const view = stack.ofType(type);
  const { history, newest } = await view.devices.read(device);
  const interval = history.interval || MINUTE;
  const end = closedAt === null ? Math.max(newest ?? startedAt, startedAt) : closedAt;
  const { to = end + READINGS.after * interval } = options;
  const { from = Math.max(startedAt - READINGS.before * interval, to - READINGS.most * interval) } =
    options;

  const lake = await viewLake(view);
  const [{ points }, ...peers] = await Promise.all(
    [device, ...(await peersOf(view, incident))].map(async (name) => ({
      device: name,
      points: await deviceSeries(view, name, [from, to], lake),
    })),
  );
  const isWithheld = ({ time, verdict, marks }: SeriesPoint): boolean =>
    time >= startedAt &&
    time <= (closedAt ?? Infinity) &&
    marks.some((m) => m.variable === variable && (m.withheld || verdict !== 'accepted'));
  // An incident's band is in the unit of its day, which only its words name.
  const { converter } = lake.lake;
  const isOutdated = variable !== null && converter.hasChangedSince(variable, incident.openedAt);
  return {
    ...{ incident, from, to, points, peers },
    expected: (isOutdated ? null : incident.expected) ?? usualBand(view, history, variable),
    withheld: points.filter(isWithheld),
  };
}

/** Its neighbours by name, which are often its neighbours on site. */
async function peersOf(view: Stack, { device, type, group }: IncidentRecord): Promise<string[]> {
  const filter = { type, group, state: 'healthy', limit: PEERS + 1 } as const;
  const pages = await Promise.all([
    devicePage(view, { ...filter, cursor: `${type}/${device}` }),
    devicePage(view, filter),
  ]);
  const names = pages.flatMap(({ items }) => items.map((peer) => peer.device));
  return [...new Set(names)].filter((name) => name !== device).slice(0, PEERS);
}

/** The envelope of the sensor's values that have passed. */
function usualBand(
  { config: { variables } }: Stack,
  history: DeviceHistory,
  name: string | null,
): IncidentSeries['expected'] {
  const index = variables.findIndex((variable) => variable.name === name);
  const sensor = index < 0 ? null : sensorOf(history.sensors, index, sensorKey(variables[index]));
  return sensor && sensor.low < sensor.high
    ? band(variables[index], sensor.low, sensor.high)
    : null;
}
