import { groupBy } from '../../collections.js';
import type { PayloadSettings } from '../../config/payload.js';
import type { Variable } from '../../config/variables.js';
import { isObject, isScalar } from '../json/json.js';
import { Problem } from '../problem.js';
import { markIn, type Mark } from './marks.js';
import { Quantity, valueAt, type Sample } from './sample.js';
import { fold } from '../values/text.js';

/** Where a payload has its device, time and id unless the configuration says, likeliest first. */
export const USUAL_KEYS = {
  device: ['device', 'device_id', 'deviceid'],
  time: ['time', 'timestamp', 'ts', 'datetime', 'date_time'],
  id: ['id'],
} as const;

type MetadataKey = keyof typeof USUAL_KEYS;

/** Looks up fields in one sample. Letter case is ignored if nothing matches exactly. */
export class Fields {
  private folded: Map<string, string> | undefined;
  private byLastStep: Map<string, string[]> | undefined;

  /** @param valuePaths Where dialects have their values, such as `state.reported`. */
  constructor(
    private readonly sample: Sample,
    private readonly valuePaths: readonly string[] = [],
  ) {}

  /** The value at a path, which may start at the dialect's values or at the top of the payload. */
  at(path: string): unknown {
    return this.find(path).value;
  }

  /** Like `at`, and also says which field held the value. */
  find(path: string, isCaseSensitive = false): Found {
    const { fields, root } = this.sample;
    const exact = this.field(path);
    if (exact.value !== undefined) return exact;
    // `fields` is tried before the raw JSON, because only there does a value have its unit.
    const short = this.shorten(path);
    const inner = [short, `${short}.value`, `${short}.Value`].find((key) => fields.has(key));
    if (inner !== undefined && fields.get(inner) !== undefined) return this.field(inner);
    const sent = valueAt(root, path);
    if (sent !== undefined && !this.isStructure(path, sent)) return { value: sent, path };
    return isCaseSensitive ? {} : this.field(this.pathInAnyCase(path) ?? path);
  }

  /** The status that stands beside the value at a path, and the status's own path. */
  markBeside(path: string): (Mark & { readonly path: string }) | undefined {
    const owner = path.replace(/(^|\.)value$/i, '');
    const { root } = this.sample;
    const holder = ['', ...this.valuePaths.map((prefix) => `${prefix}.`)]
      .map((prefix) => (owner === '' ? root : valueAt(root, prefix + owner)))
      .find(isObject);
    const mark = holder && markIn(holder);
    return mark && { ...mark, path: owner === '' ? mark.key : `${owner}.${mark.key}` };
  }

  /** The device, time or id as it was sent, and the field that held it, if any. */
  metadata(
    name: MetadataKey,
    setting: string | false | undefined,
    variableKeys?: ReadonlySet<string>,
  ): Found {
    if (setting === false) return {};
    const configured = setting === undefined ? undefined : this.at(setting);
    if (configured !== undefined) return { value: withoutUnit(configured), path: setting };
    const own = name === 'id' ? undefined : this.sample[name];
    if (own !== undefined) return { value: own };
    for (const key of USUAL_KEYS[name]) {
      const path = variableKeys?.has(key) ? undefined : this.pathInAnyCase(key);
      if (path !== undefined) return { value: withoutUnit(this.sample.fields.get(path)), path };
    }
    return {};
  }

  /** The nested value that is called `name`, provided that only one is. */
  nested(name: string): Found {
    const wanted = fold(name);
    const isNamed = (path: string): boolean =>
      path.endsWith(wanted) && STEP.test(path.at(-wanted.length - 1) ?? '');
    const paths = (this.pathsByLastStep().get(lastStep(wanted)) ?? []).filter((path) =>
      isNamed(fold(path)),
    );
    if (paths.length <= 1) return this.field(paths[0]);
    const places = paths.slice(0, 2).join(' and ');
    const detail = `${name} is at both ${places}: give the variable a path`;
    return { value: new Problem('ambiguous', detail) };
  }

  private field(path: string): Found {
    const value = this.sample.fields.get(path);
    return value === undefined ? {} : { value, path };
  }

  /** Turns a path from the top of the payload, such as `state.reported.t.value`, into a field's: `t`. */
  private shorten(path: string): string {
    const prefix = this.valuePaths.find((at) => path[at.length] === '.' && path.startsWith(at));
    return path.slice(prefix === undefined ? 0 : prefix.length + 1).replace(/\.value$/, '');
  }

  /** Whether an object is the dialect's own structure, as a shadow's `state` is, and so not a value. */
  private isStructure(path: string, sent: unknown): boolean {
    if (!isObject(sent) || sent instanceof Quantity || Object.keys(sent).length === 0) return false;
    return ![...this.sample.fields.keys()].some((field) => field.startsWith(`${path}.`));
  }

  private pathsByLastStep(): Map<string, string[]> {
    return (this.byLastStep ??= groupBy([...this.sample.fields.keys()], (path) =>
      fold(lastStep(path)),
    ));
  }

  private pathInAnyCase(path: string): string | undefined {
    return this.sample.fields.has(path) ? path : this.foldedPaths().get(fold(path));
  }

  private foldedPaths(): Map<string, string> {
    return (this.folded ??= new Map([...this.sample.fields.keys()].map((key) => [fold(key), key])));
  }
}

interface Found {
  readonly value?: unknown;
  readonly path?: string;
}

/** What separates the steps of a path, or of a SenML name. */
const STEP = /[.:/]/;

function lastStep(path: string): string {
  return path.split(STEP).at(-1) ?? path;
}

function withoutUnit(value: unknown): unknown {
  return value instanceof Quantity ? value.value : value;
}

/** Finds the configured variables, and the device, time and id, in samples. */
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
  metadata(fields: Fields, name: MetadataKey): unknown {
    return fields.metadata(name, this.settings[name], this.variableKeys).value;
  }

  /** What was sent for each variable: undefined where nothing was, or a Problem. */
  values(fields: Fields): unknown[] {
    return this.find(fields).map(({ value }) => value);
  }

  /** Like `values`, and also says which field held each. */
  find(fields: Fields): Found[] {
    const found = this.paths.map((path, index) => fields.find(path, this.isCaseSensitive[index]));
    const hasNoPath = (index: number): boolean => this.variables[index].path === undefined;
    const isValue = (value: unknown): boolean =>
      value !== undefined && (isScalar(value) || value instanceof Quantity);
    // Nested objects are searched only if no variable is at the top level. Otherwise a message
    // that left out `temperature` would have its `cpu.temperature` read in its place.
    if (found.some(({ value }, index) => hasNoPath(index) && isValue(value))) return found;
    return found.map((outside, index) => {
      const inside = hasNoPath(index) ? fields.nested(this.paths[index]) : {};
      return inside.value === undefined ? outside : inside;
    });
  }

  /** The status beside each value found. One that is itself a variable, as air quality may be, is none. */
  marksBeside(fields: Fields, found: readonly Found[]): (Mark | undefined)[] {
    return found.map(({ path }) => {
      const mark = path === undefined ? undefined : fields.markBeside(path);
      return mark && !found.some((other) => other.path === mark.path) ? mark : undefined;
    });
  }
}
