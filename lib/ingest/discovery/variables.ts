import { groupBy } from '../../collections.js';
import type { VariableInput } from '../../config/schema.js';
import type { PayloadSettings } from '../../config/payload.js';
import { variableFor, whyNoVariable } from '../files/read/columns/infer.js';
import type { ColumnProfile } from '../files/read/columns/profile.js';
import { textOf } from '../files/read/table/cells.js';
import { LIMITS } from '../../limits.js';
import { isObject, valueAt } from '../payloads/json/json.js';
import { isProblem } from '../payloads/problem.js';
import { Fields } from '../payloads/samples/fields.js';
import type { Sample } from '../payloads/samples/sample.js';
import { isTagName, levelNames } from '../../topic-filter.js';
import { withoutUnit, withUnit } from '../payloads/values/quantity.js';
import type { Announcement } from './announcements.js';
import type { Channel } from './channels.js';
import type { Family } from './families.js';
import { profilesOf } from './metadata.js';
import { deviceOf } from './templates.js';
import { PLACE, PLUMBING } from './words.js';

export interface Contents {
  readonly variables: Record<string, VariableInput>;
  /** The fields to store as tags. */
  readonly tags: string[];
  /** Each other field, with the reason. */
  readonly leftOut: string[];
}

/** Decides what each of a family's fields is: a variable, a tag or nothing. */
export function contentsOf(
  family: Family,
  payload: PayloadSettings,
  announcements: readonly Announcement[],
): Contents {
  const { channels, template } = family;
  const level = template.indexOf('{variable}');
  const byTopic = groupBy(announcements, ({ stateTopic }) => stateTopic);
  const announced = new Map<string | undefined, Announcement>();
  const values = channels.flatMap((channel) => {
    const nameInTopic = level < 0 ? undefined : channel.levels[level];
    for (const each of byTopic.get(channel.topic) ?? [])
      announced.set(nameInTopic ?? each.path, each);
    return channel.samples.flatMap((sample) => valuesIn(sample, payload, nameInTopic));
  });

  const topicTags = levelNames(template.join('/')).filter(isTagName);
  // A message with one value has nothing else to be read by, so even a constant one is kept.
  const isAlone = level >= 0 || payload.variable !== undefined;
  const variables: [string, VariableInput][] = [];
  const [tags, leftOut]: string[][] = [[], []];
  const columns = profilesOf(values).sort((a, b) => b.cells.length - a.cells.length);
  for (const column of columns.filter(({ name }) => !topicTags.includes(name))) {
    const { name } = column;
    if (!isAlone && isTag(column, channels) && tags.length + topicTags.length < LIMITS.tags) {
      tags.push(name);
      continue;
    }
    const reason =
      whyNoVariable(column) ??
      (isAlone ? undefined : whyNoMeasurement(column, family)) ??
      (variables.length < LIMITS.variables ? undefined : 'too many variables');
    if (reason) leftOut.push(`${name} (${reason})`);
    else variables.push([name, described(column, announced.get(name))]);
  }
  return { variables: Object.fromEntries(variables), tags, leftOut };
}

/** A sample's values by name, without its device, time and id. */
function valuesIn(
  sample: Sample,
  payload: PayloadSettings,
  nameInTopic?: string,
): [string, unknown][] {
  const fields = new Fields(sample);
  const isUsable = ([name]: [string, unknown]): boolean =>
    name !== '' && name !== '__proto__' && name.length <= LIMITS.nameLength;
  const name = payload.variable === undefined ? nameInTopic : textOf(fields.at(payload.variable));
  if (name !== undefined) {
    const path = payload.value ?? 'value';
    const unit = valueAt(sample.root, path.replace(/[^.]*$/, 'unit'));
    const value = unit ? withUnit(withoutUnit(fields.at(path)), unit) : fields.at(path);
    return [[name, value] satisfies [string, unknown]].filter(isUsable);
  }
  const taken = (['device', 'time', 'id'] as const).map(
    (key) => fields.metadata(key, payload[key]).path,
  );
  const device = textOf(sample.series ? sample.series.owner?.[1] : sample.device);
  const isMetadata = ([path, value]: [string, unknown]): boolean =>
    taken.includes(path) ||
    (payload.device !== false && !!payload.device?.includes(`{${path}}`)) ||
    (device !== '' && value === device);
  return [...sample.fields].filter(
    (field) => isUsable(field) && !isMetadata(field) && !isProblem(field[1]),
  );
}

/** A field that says where a device is, or that the line protocol itself calls a tag. */
function isTag({ name, kind }: ColumnProfile, channels: readonly Channel[]): boolean {
  const isDeclared = ({ root }: Sample): boolean =>
    isObject(root) && isObject(root.tags) && Object.hasOwn(root.tags, name);
  return (
    (kind === 'text' && PLACE.test(name)) ||
    channels.some(({ samples }) => samples.some(isDeclared))
  );
}

function whyNoMeasurement(
  { name, kind }: ColumnProfile,
  { channels, devicePath }: Family,
): string | undefined {
  if (PLUMBING.test(name)) return 'about the link or the firmware';
  // A button may send nothing but its action.
  const isAllThereIs = ({ fields }: Sample): boolean =>
    fields.has(name) && [...fields.keys()].every((path) => path === name || PLUMBING.test(path));
  if (kind !== 'text' || channels.some(({ samples }) => samples.every(isAllThereIs)))
    return undefined;
  const changes = (samples: readonly Sample[]): boolean =>
    new Set(samples.map(({ fields }) => textOf(fields.get(name))).filter(Boolean)).size > 1;
  const devices = channels.flatMap(({ samples }) => [
    ...groupBy(samples, (sample) => deviceOf(sample, devicePath)).values(),
  ]);
  return devices.some(changes) ? undefined : 'text that did not change';
}

function described(column: ColumnProfile, announcement?: Announcement): VariableInput {
  const variable = variableFor({ ...column, unit: announcement?.unit });
  return announcement?.isTotal && column.kind === 'number'
    ? { ...variable, type: 'counter' }
    : variable;
}
