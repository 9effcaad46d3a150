import { groupBy } from '../../../collections.js';
import type { PayloadSettings } from '../../../config/payload.js';
import type { Variable } from '../../../config/variables.js';
import { isObject, isScalar, valueAt } from '../json/json.js';
import { Problem } from '../problem.js';
import { Quantity, withoutUnit, withUnit } from '../values/quantity.js';
import { fold } from '../../../text.js';
import { Fields, type Found, type MetadataKey } from './fields.js';
import { UNIT_KEYS } from './flatten.js';
import { markIn, type SenderMark } from './marks.js';
import type { Sample } from './sample.js';

/** A whole `id` below this may be the number of a channel, as Shelly's are. A message counter soon passes it. */
const CHANNELS = 256;

/** The keys of a message such as `{ "name": "humidity", "value": 48.3 }`, likeliest first. */
export const NAME_KEYS = 'name variable metric measurement property sensor type key'.split(' ');
const VALUE_KEYS = ['value', 'Value', 'val', 'state'];

/** What a sample has for each variable. */
export interface SentValues {
  /** As they were sent. One may be undefined, or a Problem. */
  readonly sent: unknown[];
  readonly marks: (SenderMark | undefined)[];
  /** Why none of them may be read. */
  readonly problem?: Problem;
}

/** Finds the configured variables, and the device, time and id, in the samples of messages and files. */
export class VariableFinder {
  private readonly paths: readonly string[];
  private readonly variableKeys: ReadonlySet<string>;
  /** Where `t` and `T` are both variables, neither may stand in for the other. */
  private readonly isCaseSensitive: readonly boolean[];

  constructor(
    private readonly variables: readonly Variable[],
    private readonly settings: PayloadSettings,
  ) {
    this.paths = variables.map(({ name, path }) => path ?? name);
    const byFoldedPath = groupBy(new Set(this.paths), fold);
    this.isCaseSensitive = this.paths.map((path) => byFoldedPath.get(fold(path))?.length !== 1);
    this.variableKeys = new Set(
      this.paths.flatMap((path) => [path, path.split(/[.[]/)[0]]).map(fold),
    );
  }

  /** Whether a variable's path starts at this key. */
  readonly isVariableKey = (key: string): boolean => this.variableKeys.has(fold(key));

  /** A key that a variable has taken, such as `time` for a duration, is not also read as metadata. */
  metadata(fields: Fields, name: MetadataKey): Found {
    return fields.metadata(name, this.settings[name], this.variableKeys);
  }

  /**
   * The reading's own id. Without a time, equal readings with one id count as resends. So unless
   * `payload.id` says otherwise, an `id` that may be a channel, or is part of the device's name, is none.
   */
  readingId(fields: Fields, hasTime: boolean): unknown {
    const { id: setting, device } = this.settings;
    const { value, path } = fields.metadata('id', setting, this.variableKeys);
    if (hasTime || path === undefined || path === setting) return value;
    const isChannel = Number.isInteger(value) && (value as number) < CHANNELS;
    return isChannel || (device && device.includes(`{${path}}`)) ? undefined : value;
  }

  valuesIn(fields: Fields): SentValues {
    const found = this.find(fields);
    const marks = found.map(({ path }) => {
      if (path === undefined) return undefined;
      // A status that is itself a variable, as air quality may be, marks nothing.
      const beside = fields.markBeside(path);
      const isVariable = beside && found.some((other) => other.path === beside.path);
      return fields.sample.marks?.get(path) ?? (isVariable ? undefined : beside);
    });
    const problem = fields.sample.problem ?? this.unreadList(fields, found);
    return { sent: found.map(({ value }) => value), marks, problem };
  }

  /**
   * Files a sample's one value under the name that the message or its topic gives. A name is guessed
   * only for a variable that is not found without it. Any other sample is given back as it is.
   */
  withNamedValue(sample: Sample, nameInTopic?: string): Sample {
    const { settings } = this;
    const valuePath = settings.value ?? VALUE_KEYS.find((key) => sample.fields.has(key));
    if (valuePath === undefined) return sample;
    const fields = new Fields(sample);
    const sent = fields.find(valuePath).value;
    const given = settings.variable === undefined ? undefined : fields.at(settings.variable);
    const name = withoutUnit(given) ?? nameInTopic ?? this.guessName(fields, valuePath);
    if (sent === undefined || (typeof name !== 'string' && typeof name !== 'number')) return sample;

    const parent = valueAt(sample.root, valuePath.replace(/\.[^.]*$/, ''));
    const holders = [parent, sample.root].filter(isObject);
    const unit = holders.flatMap((holder) => UNIT_KEYS.map((key) => holder[key])).find(Boolean);
    const value = unit ? withUnit(withoutUnit(sent), unit) : sent;
    const mark = holders.map(markIn).find(Boolean);
    return {
      ...sample,
      fields: new Map(sample.fields).set(String(name), value),
      marks: mark ? new Map([[String(name), mark]]) : sample.marks,
    };
  }

  private guessName(fields: Fields, valuePath: string): unknown {
    const isPathGiven = this.settings.value !== undefined;
    const found = this.find(fields).filter(({ value }) => value !== undefined);
    // Beside other variables, `state` is more often the device's own.
    const isTaken =
      found.some(({ path }) => path === valuePath) || (valuePath === 'state' && !isPathGiven);
    if (found.length > 0 && isTaken) return undefined;
    const isWanted = (name: unknown): boolean =>
      typeof name === 'string' &&
      this.isVariableKey(name) &&
      (found.length === 0 || (fields.at(name) ?? fields.nested(name).value) === undefined);
    const named = NAME_KEYS.map((key) => withoutUnit(fields.at(key))).find(isWanted);
    // With only `payload.value` set, a lone variable needs no name.
    const isAlone = isPathGiven && this.paths.length === 1 && found.length === 0;
    return named ?? (isAlone ? this.paths[0] : undefined);
  }

  /** What was sent for each variable, and which field held it. */
  private find(fields: Fields): Found[] {
    const found = this.paths.map((path, index) => fields.find(path, this.isCaseSensitive[index]));
    const hasNoPath = (index: number): boolean => this.variables[index].path === undefined;
    const isValue = (value: unknown): boolean =>
      value !== undefined && (isScalar(value) || value instanceof Quantity);
    // Nested objects are searched only if no variable is at the top level. Otherwise a message
    // that left out `temperature` would have its `cpu.temperature` read in its place.
    const isAtTop = found.some(({ value }, index) => hasNoPath(index) && isValue(value));
    if (isAtTop && !fields.sample.allPaths) return found;
    return found.map((outside, index) => {
      const inside = hasNoPath(index) ? fields.nested(this.paths[index]) : {};
      return inside.value === undefined ? outside : inside;
    });
  }

  /** The problem, if a variable was not found and a list holds its values, which would be lost. */
  private unreadList(fields: Fields, found: readonly Found[]): Problem | undefined {
    for (const [index, { name, path }] of this.variables.entries()) {
      const { value } = found[index];
      const isSought = path === undefined && (value === undefined || value instanceof Problem);
      const list = isSought ? fields.listWith(name) : undefined;
      if (list === undefined) continue;
      const advice = 'set payload.records, or give the variable a path';
      return new Problem('ambiguous', `${name} is in the list ${list}: ${advice}`);
    }
    return undefined;
  }
}
