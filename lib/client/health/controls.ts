/** What an operator says of a sensor. Each of these is completed by saying it again. */
import type { Stack } from '../../store/stack.js';
import { VALUE_KINDS, type Incident } from '../../model/incident.js';
import { lastValueOf } from '../../model/last-values.js';
import type { IncidentRecord, Resolution } from '../../model/notice.js';
import type { Device } from '../../engine/device.js';
import { UsageError } from '../../errors.js';
import { relearn } from '../../engine/gate/index.js';
import { acknowledge, closeIncidents, openIncidents } from '../../engine/health/index.js';
import { endFaults, rowsOfIncident, stretchOfFault } from '../../store/incident-rows.js';
import { appendEdit, editsInForce, signatureOf, undoEdit, variableNamed } from '../edits.js';
import type { EditRecord, Signed } from '../edits.js';
import { lazyLake, viewLake } from '../lake.js';
import { findIncident } from './incidents.js';
import { viewOfDevice, type TypeFilter } from '../filters.js';
import { latestRun, vouch } from './vouch.js';

export interface Relearned {
  /** The ids of the incidents that this closed. */
  readonly closed: readonly string[];
  /** How many values were withheld or suspect, and are now good. */
  readonly released: number;
}

/** Without `since` or `moved` nothing is released, since the marked values may be a broken sensor's. */
export interface Recalibration extends TypeFilter, Signed {
  /** Default: all of them. */
  readonly variable?: string;
  /** Releases the values at the new level from this time on. */
  readonly since?: number;
  /** The sensor was right all along. Releases each variable from when its incident began, or else its latest run of marked values. */
  readonly moved?: boolean;
}

/** Says that somebody is seeing to an open incident. It stays open, and everyone who was told of it hears that. */
export async function acknowledgeIncident(
  stack: Stack,
  id: string,
  signed: Signed = {},
): Promise<IncidentRecord> {
  const acknowledged = { ...signatureOf(signed), at: Date.now() };
  const { type, device, closedAt } = await findIncident(stack, id);
  if (closedAt !== null) throw new UsageError('That incident has closed already.');
  await stack.ofType(type).devices.change([device], (fleet) => {
    fleet.report(acknowledge(fleet.device(device).health, id, acknowledged));
  });
  return findIncident(stack, id);
}

/**
 * Says that an incident's values were right. What it made the gate mark is released, and if it is
 * still open it closes and the sensor learns its new level. Other faults of that time stay withheld.
 * An incident of another kind, such as `silent`, is only closed. The user's rules still hold, so
 * values beyond `min` or `max` open another incident.
 */
export async function acceptIncident(
  stack: Stack,
  id: string,
  { resolution = 'real', ...signed }: Signed & { resolution?: 'real' | 'recalibrated' } = {},
): Promise<Relearned> {
  const signature = signatureOf(signed);
  const { type, device, kind, variable } = await findIncident(stack, id);
  const view = stack.ofType(type);
  const isOfValues = variable !== null && VALUE_KINDS.includes(kind);
  let judgedThrough: number | undefined;
  const isChosen = (open: Incident): boolean => open.id === id;
  const closed = await close(view, device, resolution, isChosen, (state, wasOpen) => {
    if (!wasOpen || !isOfValues) return;
    judgedThrough = lastTimeOf(view, state, variable);
    relearn(state.history, view.config.variables, variable);
  });
  if (!isOfValues) return { closed, released: 0 };

  for (const fault of await faultFlags(view, id)) await undoEdit(view, fault.id, signature);
  const [incident, lake] = await Promise.all([findIncident(stack, id), viewLake(view)]);
  const rows = rowsOfIncident(view, lake, incident);
  const vouching = { device, variable, rows, judgedThrough, incident, ...signature };
  return { closed, released: await vouch(view, lake, vouching) };
}

/**
 * Says that an incident was the sensor's fault. Its whole stretch is flagged as bad, and so is
 * every later value, until the sensor has recovered or is said to be recalibrated or retired.
 */
export async function confirmFault(
  stack: Stack,
  id: string,
  signed: Signed = {},
): Promise<EditRecord> {
  const incident = await findIncident(stack, id);
  const { type, device, variable, kind, detail } = incident;
  if (variable === null || !VALUE_KINDS.includes(kind)) {
    throw new UsageError(`That incident is of the kind ${kind}, and has no values to flag.`);
  }
  const view = stack.ofType(type);
  const [made] = await faultFlags(view, id);
  if (made) return made;

  const signature = signatureOf({ ...signed, note: signed.note || detail });
  const times = await stretchOfFault(view, await viewLake(view), { ...incident, variable });
  if (!times) throw new UsageError('None of the readings of that incident is stored.');
  const stretch = { device, variable, ...times };
  return appendEdit(view, { kind: 'flag', quality: 'bad', ...stretch, ...signature, incident: id });
}

/**
 * Says that a device was recalibrated, replaced or moved. It learns its new level, and the incidents of
 * its values close. A confirmed fault ends, and its values stay bad.
 */
export async function recalibrate(
  stack: Stack,
  device: string,
  options: Recalibration = {},
): Promise<Relearned> {
  const signature = signatureOf(options);
  const view = await viewOfDevice(stack, device, options);
  const named = variableNamed(view, options.variable);
  const { variables } = view.config;
  const isNamed = ({ variable }: { variable: string | null }): boolean =>
    !named || variable === named.name;
  const isChosen = (incident: Incident): boolean =>
    VALUE_KINDS.includes(incident.kind) && isNamed(incident);

  // The values go first, since the incidents tell a second attempt where they begin.
  const [state, lake] = await Promise.all([view.devices.read(device), viewLake(view)]);
  const open = openIncidents(state.health).filter(isChosen);
  const isVouchedFor = options.moved || options.since !== undefined;
  let released = 0;
  for (const { name: variable } of named ? [named] : variables) {
    const judgedThrough = lastTimeOf(view, state, variable);
    if (!isVouchedFor || judgedThrough === undefined) continue;
    const startedAt = options.since ?? open.find((one) => one.variable === variable)?.startedAt;
    const rows =
      startedAt === undefined
        ? latestRun(lake, device, variable)
        : rowsOfIncident(view, lake, { device, startedAt, closedAt: null });
    released += await vouch(view, lake, { device, variable, rows, judgedThrough, ...signature });
  }
  const closed = await close(view, device, 'recalibrated', isChosen, ({ history }) =>
    relearn(history, variables, named?.name),
  );
  await endFaults(view, lazyLake(view), (flag) => flag.device === device && isNamed(flag));
  return { closed, released };
}

/**
 * Closes a device's incidents, and stops expecting it. Its data stays, and a new reading puts it
 * back in service.
 *
 * @returns The ids of the incidents that this closed.
 */
export async function retireDevice(
  stack: Stack,
  device: string,
  options: TypeFilter = {},
): Promise<string[]> {
  const view = await viewOfDevice(stack, device, options);
  const retire = (state: Device): void => void (state.retiredAt = Date.now());
  const closed = await close(view, device, 'retired', () => true, retire);
  await endFaults(view, lazyLake(view), (flag) => flag.device === device);
  return closed;
}

/** Closes the chosen incidents and makes one further change, in one write. */
async function close(
  { devices }: Stack,
  device: string,
  resolution: Resolution,
  isChosen: (incident: Incident) => boolean,
  change: (state: Device, hasClosedAny: boolean) => void,
): Promise<string[]> {
  let closed: Incident[] = [];
  await devices.change([device], (fleet) => {
    const state = fleet.device(device);
    closed = closeIncidents(state.health, Date.now(), isChosen);
    fleet.report(closed.map((incident) => ({ ...incident, resolution })));
    change(state, closed.length > 0);
    fleet.replace(device, state);
  });
  return closed.map(({ id }) => id);
}

/** The reading time of the last value of a variable that a gate has judged. */
function lastTimeOf({ config }: Stack, { values }: Device, name: string): number | undefined {
  const variable = config.variables.find((other) => other.name === name);
  return variable && lastValueOf(values, variable)?.sent.time;
}

async function faultFlags(view: Stack, incident: string): Promise<EditRecord[]> {
  const all = await editsInForce(view, { type: view.config.type });
  return all.filter((edit) => edit.incident === incident && edit.kind === 'flag');
}
