import { groupBy } from '../../../collections.js';
import type { PayloadSettings } from '../../../config/payload.js';
import type { Variable } from '../../../config/variables.js';
import { isScalar } from '../json/json.js';
import { Problem } from '../problem.js';
import { Quantity } from '../values/quantity.js';
import { fold } from '../../../text.js';
import type { Fields, Found, MetadataKey } from './fields.js';
import type { SenderMark } from './marks.js';

/** Channels and components are numbered below this, as Shelly's are. A message counter soon passes it. */
const CHANNELS = 256;

/** Finds the configured variables, and the device, time and id, in samples. */
export class VariableFinder {
  readonly paths: readonly string[];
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

  /** What was sent for each variable, and which field held it. A value may be absent, or a Problem. */
  find(fields: Fields): Found[] {
    const found = this.paths.map((path, index) => fields.find(path, this.isCaseSensitive[index]));
    const hasNoPath = (index: number): boolean => this.variables[index].path === undefined;
    const isValue = (value: unknown): boolean =>
      value !== undefined && (isScalar(value) || value instanceof Quantity);
    // Nested objects are searched only if no variable is at the top level. Otherwise a message
    // that left out `temperature` would have its `cpu.temperature` read in its place.
    const isAtTop = found.some(({ value }, index) => hasNoPath(index) && isValue(value));
    if (isAtTop && !fields.knowsAllPaths) return found;
    return found.map((outside, index) => {
      const inside = hasNoPath(index) ? fields.nested(this.paths[index]) : {};
      return inside.value === undefined ? outside : inside;
    });
  }

  /** The problem, if a variable was not found and a list holds its values, which would be lost. */
  unreadList(fields: Fields, found: readonly Found[]): Problem | undefined {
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

  /** The status beside each value found. One that is itself a variable, as air quality may be, is none. */
  marksBeside(fields: Fields, found: readonly Found[]): (SenderMark | undefined)[] {
    return found.map(({ path }) => {
      const mark = path === undefined ? undefined : fields.markBeside(path);
      return mark && !found.some((other) => other.path === mark.path) ? mark : undefined;
    });
  }
}
