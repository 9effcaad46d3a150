import { groupBy } from '../../../collections.js';
import { isObject, isScalar, valueAt } from '../json/json.js';
import { Problem } from '../problem.js';
import { hexadecimalIn } from '../values/text.js';
import { Quantity, withoutUnit } from '../values/quantity.js';
import { fold } from '../../../text.js';
import { markIn, type SenderMark } from './marks.js';
import type { Sample } from './sample.js';

/** Where a payload has its device, time and id unless the configuration says, likeliest first. */
export const USUAL_KEYS = {
  device: ['device', 'device_id', 'deviceid'],
  time: ['time', 'timestamp', 'ts', 'datetime', 'date_time'],
  id: ['id'],
} as const;

export type MetadataKey = keyof typeof USUAL_KEYS;

/** The paths in a sample's `allPaths` or `fields`, by their last step. */
const indexes = new WeakMap<object, Map<string, string[]>>();

/** Looks up fields in one sample. Letter case is ignored if nothing matches exactly. */
export class Fields {
  private readonly valuePaths: readonly string[];
  private folded: Map<string, string> | undefined;

  /** @param valuePaths Where dialects have their values, such as `state.reported`. */
  constructor(
    readonly sample: Sample,
    valuePaths: readonly string[] = [],
  ) {
    this.valuePaths = sample.valuesAt ? [...sample.valuesAt, ...valuePaths] : valuePaths;
  }

  /**
   * The value at a path, which may start at the dialect's values or at the top of the payload.
   * A template such as `{model}-{id}` gives its text, if all its paths have values.
   */
  at(path: string): unknown {
    const { value } = this.find(path);
    return value === undefined && path.includes('{') ? this.fill(path) : value;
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
  markBeside(path: string): (SenderMark & { readonly path: string }) | undefined {
    const owner = path.replace(/(^|\.)value$/i, '');
    const { root } = this.sample;
    const holder = ['', ...this.valuePaths.map((prefix) => `${prefix}.`)]
      .map((prefix) => (owner === '' ? root : valueAt(root, prefix + owner)))
      .find(isObject);
    const mark = holder && markIn(holder);
    return mark && { ...mark, path: owner === '' ? mark.key : `${owner}.${mark.key}` };
  }

  /** The device, time or id as it was sent, and the field that held it, if any. */
  metadata(name: MetadataKey, setting?: string | false, variableKeys?: ReadonlySet<string>): Found {
    if (setting === false) return {};
    const configured = setting === undefined ? undefined : this.at(setting);
    if (configured !== undefined) return { value: withoutUnit(configured), path: setting };
    const own = this.sample[name];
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
    const alike = this.pathsByLastStep().get(lastStep(wanted)) ?? [];
    if (this.sample.allPaths && alike.some((path) => fold(path) === wanted)) return {};
    const paths = alike.filter((path) => isNamed(fold(path)));
    if (!paths.some((path) => this.sample.fields.has(path))) return {};
    if (paths.length <= 1) return this.field(paths[0]);
    const places = paths.slice(0, 2).join(' and ');
    const detail = `${name} is at both ${places}: give the variable a path`;
    return { value: new Problem('ambiguous', detail) };
  }

  /** A list whose objects have a field called `name`, as a list of readings does. */
  listWith(name: string): string | undefined {
    for (const path of this.sample.fields.keys()) {
      if (path.includes('].') && fold(path).endsWith(`].${fold(name)}`))
        return path.replace(/\[\d+\].*/s, '');
    }
    return undefined;
  }

  private fill(template: string): string | undefined {
    const parts = template
      .split(/\{([^{}]+)\}/)
      .map((part, index) => (index % 2 === 0 ? part : withoutUnit(this.find(part).value)))
      .map((part) => hexadecimalIn(part) ?? part);
    const isWhole = parts.every((part) => part !== undefined && part !== null && isScalar(part));
    return isWhole && parts.length > 1 ? (parts as string[]).join('') : undefined;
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
    const { allPaths, fields } = this.sample;
    // The samples of one message share their list, which may be long.
    const index =
      indexes.get(allPaths ?? fields) ??
      groupBy(allPaths ?? fields.keys(), (path) => fold(lastStep(path)));
    indexes.set(allPaths ?? fields, index);
    return index;
  }

  private pathInAnyCase(path: string): string | undefined {
    const { fields } = this.sample;
    if (fields.has(path)) return path;
    this.folded ??= new Map([...fields.keys()].map((key) => [fold(key), key]));
    return this.folded.get(fold(path));
  }
}

export interface Found {
  readonly value?: unknown;
  readonly path?: string;
}

/** What separates the steps of a path, or of a SenML name. */
const STEP = /[.:/]/;

function lastStep(path: string): string {
  return path.split(STEP).at(-1) ?? path;
}
