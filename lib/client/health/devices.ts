import { viewsOf, type Stack } from '../../store/stack.js';
import { inBatches, take } from '../../collections.js';
import { globMatcher } from '../../config/glob.js';
import type { Variable } from '../../config/variables.js';
import { lastValueOf, type TimedValue } from '../../model/last-values.js';
import { isMuted, type IncidentRecord, type Mute } from '../../model/notice.js';
import type { Value } from '../../model/reading.js';
import type { Device } from '../../engine/device.js';
import { UsageError } from '../../errors.js';
import { openIncidents } from '../../engine/health/index.js';
import { markOn, valueIn } from '../../model/row.js';
import { currentOf } from '../../store/current.js';
import { is } from '../../store/lake/filter.js';
import { scan } from '../../store/lake/scan.js';
import type { LakeView } from '../../store/lake/view.js';
import { editCounts } from '../../store/lake/counts.js';
import { lazyLake } from '../lake.js';
import { BATCH, matchesOf, pageOf, type Candidate, type Page, type PageOptions } from '../page.js';
import { viewOfDevice, type TypeFilter } from '../filters.js';

/** Times are in milliseconds since 1970. */
export interface DeviceInfo extends Pick<Device, 'accepted' | 'rejected' | 'invalid' | 'withheld'> {
  readonly device: string;
  readonly type: string;
  readonly group: string | null;
  /** When its last message was received. */
  readonly lastHeard: number;
  /** Its newest, whatever the verdict. Null if none could be read. */
  readonly lastReading: {
    readonly time: number;
    readonly values: Record<string, Value>;
    readonly qualities: Record<string, TimedValue['quality']>;
  } | null;
  /** Each variable's newest usable value, as edits have left it. It can be suspect, and is never bad. */
  readonly current: Record<string, TimedValue>;
  /** Those that are open. */
  readonly incidents: readonly IncidentRecord[];
  readonly muted: boolean;
  /** The one in force that ends last. */
  readonly mute?: Mute;
  readonly retiredAt: number | null;
}

export interface DeviceFilter extends TypeFilter {
  /** Null for the devices that are in no group. */
  readonly group?: string | null;
  /** A name, in which `*` stands for any text. */
  readonly name?: string;
  /** Any part of a name, in any letter case. */
  readonly search?: string;
  /** `failing` has an open incident. Default: all but the retired. */
  readonly state?: 'failing' | 'healthy' | 'retired';
}

/** By type, and then by name. A device is among them once a reading of its own has been judged. */
export function devices(stack: Stack, filter: DeviceFilter = {}): AsyncGenerator<DeviceInfo> {
  return matchesOf(candidates(stack, filter));
}

export function devicePage(
  stack: Stack,
  options: DeviceFilter & PageOptions = {},
): Promise<Page<DeviceInfo>> {
  return pageOf(candidates(stack, options, options.cursor), options);
}

/** @throws UsageError if the device has not been heard. */
export async function deviceInfo(
  stack: Stack,
  device: string,
  options: TypeFilter = {},
): Promise<DeviceInfo> {
  const view = await viewOfDevice(stack, device, options);
  const state = await view.devices.read(device);
  const edit = await editor(view);
  return edit(describe(view, device, state, await take(stack.health.mutes.list())), state);
}

/** The last good value of each of a device's variables, with its time. */
export async function currentValues(
  stack: Stack,
  device: string,
  options: TypeFilter = {},
): Promise<DeviceInfo['current']> {
  return (await deviceInfo(stack, device, options)).current;
}

async function* candidates(
  stack: Stack,
  filter: DeviceFilter,
  cursor?: string,
): AsyncGenerator<Candidate<DeviceInfo>> {
  const mutes = await take(stack.health.mutes.list());
  const isNamed = globMatcher([filter.name ?? '*']);
  const search = filter.search?.toLowerCase() ?? '';
  const views = viewsOf(stack, filter);
  // A cursor is a type, a slash and a device. No type has a slash in its name.
  const first = cursor ? views.findIndex(({ config }) => cursor.startsWith(`${config.type}/`)) : 0;
  if (first < 0) throw new UsageError(`"${cursor}" is not the cursor of a page of these devices.`);

  for (const view of views.slice(first)) {
    const { type } = view.config;
    const after = view === views[first] && cursor ? cursor.slice(type.length + 1) : undefined;
    const edit = await editor(view);
    for await (const batch of inBatches(view.health.roster.list(after), BATCH)) {
      const named = batch.filter((name) => isNamed(name) && name.toLowerCase().includes(search));
      const states = await view.devices.readMany(named);
      for (const device of batch) {
        const state: Device | undefined = states[named.indexOf(device)];
        const info = state?.lastSeen > 0 && describe(view, device, state, mutes);
        const item = info && matches(info, filter) ? await edit(info, state) : undefined;
        yield { cursor: `${type}/${device}`, item };
      }
    }
  }
}

function matches({ group, incidents, retiredAt }: Described, filter: DeviceFilter): boolean {
  const state = retiredAt !== null ? 'retired' : incidents.length > 0 ? 'failing' : 'healthy';
  const isInState = filter.state ? state === filter.state : state !== 'retired';
  return isInState && (filter.group === undefined || filter.group === group);
}

/** Brings what a gate recorded up to date with the edits. The lake is opened only for a device that has some. */
async function editor(
  view: Stack,
): Promise<(info: Described, state: Device) => Promise<DeviceInfo>> {
  const { type, variables } = view.config;
  const [edits, openView] = [await view.annotations.read(type), lazyLake(view)];
  const edited = new Set(edits.all.map(({ device }) => device));
  let counts: ReturnType<typeof editCounts> | undefined;
  return async (info, { values }) => {
    const { device } = info;
    const current = await currentOf(device, values, { variables, edits, openView });
    const described = { ...info, current: Object.fromEntries(current) };
    if (!edited.has(device)) return described;
    const counted = (await (counts ??= openView().then(editCounts))).applyTo(device, described);
    const { lastReading: last } = info;
    const isEdited = last && edits.lastAbout({ device, time: last.time }) > 0;
    return isEdited
      ? { ...counted, lastReading: await asEdited(await openView(), device, last) }
      : counted;
  };
}

/** A withheld value is shown as it was sent, beside its quality. */
async function asEdited(view: LakeView, device: string, last: LastReading): Promise<LastReading> {
  const [values, qualities] = [{ ...last.values }, { ...last.qualities }];
  for await (const row of scan(view, { device, filter: is('time', '=', last.time), of: 'all' })) {
    for (const name of Object.keys(values).filter((key) => valueIn(row.raw, key) !== null)) {
      values[name] = row.values[name] ?? row.raw[name];
      qualities[name] = markOn(row.marks, name)?.quality ?? (row.objection ? 'rejected' : 'good');
    }
  }
  return { ...last, values, qualities };
}

type LastReading = NonNullable<DeviceInfo['lastReading']>;

type Described = Omit<DeviceInfo, 'current'>;

function describe(
  { config: { type, variables } }: Stack,
  device: string,
  { health, values, retiredAt, lastSeen, accepted, rejected, invalid, withheld }: Device,
  mutes: readonly Mute[],
): Described {
  const { group } = health;
  const open = openIncidents(health);
  const mute = mutes
    .toSorted((a, b) => b.until - a.until)
    .find((one) => isMuted([one], { type, device, group }, Date.now()));
  return {
    ...{ device, type, group, lastHeard: lastSeen },
    lastReading: lastReadingOf(variables, values),
    incidents: open.map((incident) => ({ ...incident, type, group })),
    muted: mute !== undefined,
    mute,
    retiredAt,
    ...{ accepted, rejected, invalid, withheld },
  };
}

function lastReadingOf(
  variables: readonly Variable[],
  values: Device['values'],
): LastReading | null {
  const known = variables.flatMap((variable) => {
    const last = lastValueOf(values, variable);
    return last ? { ...last.sent, name: variable.name } : [];
  });
  if (known.length === 0) return null;
  const time = Math.max(...known.map((sent) => sent.time));
  const latest = known.filter((sent) => sent.time === time);
  return {
    time,
    values: Object.fromEntries(latest.map(({ name, value }) => [name, value])),
    qualities: Object.fromEntries(latest.map(({ name, quality }) => [name, quality])),
  };
}
