/** Finds the rows that an incident is about. An incident's times are not always those of the readings. */
import type { Services } from '../aws/services.js';
import { take } from '../collections.js';
import { CLOCK, INCIDENT } from '../engine/parameters/health.js';
import type { IncidentRecord } from '../model/notice.js';
import type { Value } from '../model/values.js';
import type { Stretch } from '../model/annotation.js';
import { findingsOn, type Resolved } from '../model/resolve.js';
import { markOn, valueIn, type Row } from '../model/row.js';
import { MINUTE } from '../time.js';
import { between } from './lake/filter.js';
import { NEWEST_FIRST, scan } from './lake/scan.js';
import type { LakeView } from './lake/view.js';

export type Lasting = Pick<IncidentRecord, 'device' | 'startedAt' | 'closedAt' | 'resolution'>;

/**
 * In time order. An incident goes by when readings were received while their device's clock is not
 * believed, and so does an operator who closes it.
 */
export async function* rowsOfIncident(
  { health }: Services,
  view: LakeView,
  { device, startedAt, closedAt, resolution }: Lasting,
): AsyncGenerator<Resolved> {
  const ahead = CLOCK.aheadMinutes * MINUTE;
  const clockFaults = (await take(health.incidents.query({ device }))).filter(
    ({ kind }) => kind === 'clock',
  );
  const believed = ({ time, receivedAt }: Row): number =>
    time - receivedAt > ahead ||
    clockFaults.some(
      (fault) => receivedAt >= fault.openedAt && receivedAt < (fault.closedAt ?? Infinity),
    )
      ? receivedAt
      : time;

  const filter = { any: [between('time', startedAt), between('receivedAt', startedAt)] };
  for await (const resolved of scan(view, { device, filter, of: 'all' })) {
    const { row } = resolved;
    const isBeforeEnd = (resolution ? row.receivedAt : believed(row)) < (closedAt ?? Infinity);
    if (believed(row) >= startedAt && isBeforeEnd) yield resolved;
  }
}

/** The readings that show an incident, if any is stored. It has no end while the sensor has not recovered. */
export async function stretchOfFault(
  services: Services,
  view: LakeView,
  incident: IncidentRecord & { readonly variable: string },
): Promise<Pick<Stretch, 'from' | 'to'> | undefined> {
  const { device, variable, kind, closedAt } = incident;
  let [from, to] = [Infinity, -Infinity];
  for await (const { row } of rowsOfIncident(services, view, incident)) {
    // Going by receive time takes in a whole message, whose first readings may have been good.
    const hasBegun =
      from < Infinity || kind === 'stuck' || markOn(findingsOn(row, view.edits), variable);
    if (hasBegun) [from, to] = [Math.min(from, row.time), row.time + 1];
  }
  if (from > to) return undefined;
  if (closedAt === null) return { from, to: null };
  const isBack = returnTest(view, incident);
  if (!isBack) return { from, to };

  let back = 0;
  for await (const { row, raw } of scan(view, { device, filter: between('time', to), of: 'all' })) {
    const value = valueIn(raw, variable);
    if (value === null) continue;
    if (!isBack(value)) [back, to] = [0, row.time + 1];
    else if (++back === INCIDENT.recoveryReadings) return { from, to };
  }
  return { from, to: null };
}

/**
 * An incident also closes when the gate has got used to a new level. This tells whether a value is
 * back at the old one. Undefined where the closing itself is enough.
 */
function returnTest(
  { lake: { config, converter } }: LakeView,
  { variable, kind, expected, resolution, openedAt }: IncidentRecord & { variable: string },
): ((value: Value) => boolean) | undefined {
  const isNumeric = config.variables.some(
    (declared) => declared.name === variable && declared.type === 'numeric',
  );
  // The band is in the unit of its day.
  const isComparable = isNumeric && !converter.hasChangedSince(variable, openedAt);
  if (kind !== 'shifted' || resolution || !expected || !isComparable) return undefined;
  return (value) => Number(value) >= expected[0] && Number(value) <= expected[1];
}

/**
 * Gives an end to each flag that was to last until its sensor recovered, if it has.
 *
 * @param isOver Chooses flags that end with their device's latest reading at the latest, as an operator has said.
 */
export async function endFaults(
  services: Services,
  openView: () => Promise<LakeView>,
  isOver?: (flag: Stretch) => boolean,
): Promise<void> {
  const { config, health, annotations } = services;
  let opened: LakeView | undefined;
  for (const flag of (await annotations.read(config.type)).inForce) {
    const { sequence, device, variable } = flag;
    if (flag.to !== null || flag.incident === undefined || device === null || variable === null)
      continue;
    if (isOver && !isOver(flag)) continue;
    const stored = await health.incidents.get(flag.incident);
    if (!stored || (stored.closedAt === null && !isOver)) continue;

    const [view, incident] = [(opened ??= await openView()), { ...stored, variable }];
    const latest = await latestValue(view, device, variable);
    // A sensor that is still at the wrong level costs each seal a look at one value, and not at them all.
    if (!isOver && latest && returnTest(view, incident)?.(latest.value) === false) continue;
    const { to = flag.from } = (await stretchOfFault(services, view, incident)) ?? {};
    if (to === null && !isOver) continue;

    const stretch = { device, variable, from: to ?? (latest?.time ?? flag.from) + 1, to: null };
    await annotations.append(config.type, ({ ends }) =>
      ends.has(sequence)
        ? undefined
        : { kind: 'recovery', ends: sequence, ...stretch, author: '', note: '' },
    );
  }
}

async function latestValue(
  view: LakeView,
  device: string,
  variable: string,
): Promise<{ time: number; value: Value } | undefined> {
  for await (const { row, raw } of scan(view, { device, of: 'all' }, NEWEST_FIRST)) {
    const value = valueIn(raw, variable);
    if (value !== null) return { time: row.time, value };
  }
  return undefined;
}
