import { groupBy } from '../collections.js';
import type { PayloadSettings } from '../config/payload.js';
import type { Variable } from '../config/variables.js';
import { isObject, isScalar } from './json.js';
import { Problem } from './problem.js';
import { Quantity, valueAt, type Sample } from './sample.js';
import { fold } from './text.js';

/** Where a payload has its device, time and id unless the configuration says, likeliest first. */
export const USUAL_KEYS = {
  device: ['device', 'device_id', 'deviceid'],
  time: ['time', 'timestamp', 'ts', 'datetime', 'date_time'],
  id: ['id'],
} as const;

type Label = keyof typeof USUAL_KEYS;

/** Finds things in one sample, forgiving letter case where nothing matches exactly. */
export class Fields {
  private folded: Map<string, string> | undefined;
  private byLastStep: Map<string, string[]> | undefined;

  constructor(private readonly sample: Sample) {}

  /** The value at a path, which starts inside the sender's wrapping or at the top of the payload. */
  at(path: string, isCaseSensitive = false): unknown {
    const { fields, root } = this.sample;
    const exact = fields.get(path);
    if (exact !== undefined) return exact;
    // The same field is known by a shorter path, under which it has its unit.
    const short = path.replace(WRAPPING, '');
    const inner = fields.has(short) ? fields.get(short) : fields.get(`${short}.value`);
    if (inner !== undefined) return inner;
    const sent = valueAt(root, path);
    if (sent !== undefined && !this.isWrapping(path, sent)) return sent;
    return isCaseSensitive ? undefined : fields.get(this.spelling(path) ?? path);
  }

  /** The device, time or id as it was sent, and the field that held it, if any. */
  label(label: Label, setting: string | false | undefined, taken?: ReadonlySet<string>): Found {
    if (setting === false) return {};
    const configured = setting === undefined ? undefined : this.at(setting);
    if (configured !== undefined) return { value: bare(configured), path: setting };
    const own = label === 'id' ? undefined : this.sample[label];
    if (own !== undefined) return { value: own };
    for (const key of USUAL_KEYS[label]) {
      const path = taken?.has(key) ? undefined : this.spelling(key);
      if (path !== undefined) return { value: bare(this.sample.fields.get(path)), path };
    }
    return {};
  }

  /** The nested value that is called `name`, provided that only one is. */
  nested(name: string): unknown {
    const wanted = fold(name);
    const isNamed = (path: string): boolean =>
      path.endsWith(wanted) && STEP.test(path.at(-wanted.length - 1) ?? '');
    const paths = (this.pathsByLastStep().get(lastStep(wanted)) ?? []).filter((path) =>
      isNamed(fold(path)),
    );
    if (paths.length <= 1) return this.sample.fields.get(paths[0]);
    const places = paths.slice(0, 2).join(' and ');
    return new Problem('ambiguous', `${name} is at both ${places}: give the variable a path`);
  }

  /** A shadow's own `state` is no bad value for a variable of that name. */
  private isWrapping(path: string, sent: unknown): boolean {
    if (!isObject(sent) || sent instanceof Quantity || Object.keys(sent).length === 0) return false;
    return ![...this.sample.fields.keys()].some((field) => field.startsWith(`${path}.`));
  }

  private pathsByLastStep(): Map<string, string[]> {
    return (this.byLastStep ??= groupBy([...this.sample.fields.keys()], (path) =>
      fold(lastStep(path)),
    ));
  }

  private spelling(path: string): string | undefined {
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

const WRAPPING = /^(uplink_message\.decoded_payload|(current\.)?state\.reported)\.|\.value$/g;

/** What separates the steps of a path, or of a SenML name. */
const STEP = /[.:/]/;

function lastStep(path: string): string {
  return path.split(STEP).at(-1) ?? path;
}

function bare(value: unknown): unknown {
  return value instanceof Quantity ? value.value : value;
}

/** What a configuration looks for in samples. */
export class Finder {
  private readonly paths: readonly string[];
  private readonly taken: ReadonlySet<string>;
  /** Where `t` and `T` are both variables, neither may stand in for the other. */
  private readonly isCaseSensitive: readonly boolean[];

  constructor(
    private readonly variables: readonly Variable[],
    private readonly settings: PayloadSettings,
  ) {
    this.paths = variables.map(({ name, path }) => path ?? name);
    const namesakes = groupBy(new Set(this.paths), fold);
    this.isCaseSensitive = this.paths.map((path) => namesakes.get(fold(path))?.length !== 1);
    this.taken = new Set(this.paths.flatMap((path) => [path, path.split(/[.[]/)[0]]).map(fold));
  }

  /** Whether a variable's path starts at this key. */
  readonly isClaimed = (key: string): boolean => this.taken.has(fold(key));

  /** A key that a variable has taken, such as `time` for a duration, is not also the label. */
  label(fields: Fields, label: Label): unknown {
    return fields.label(label, this.settings[label], this.taken).value;
  }

  /** What was sent for each variable: undefined where nothing was, or a Problem. */
  values(fields: Fields): unknown[] {
    const found = this.paths.map((path, index) => fields.at(path, this.isCaseSensitive[index]));
    const isFree = (index: number): boolean => this.variables[index].path === undefined;
    const isValue = (value: unknown): boolean =>
      value !== undefined && (isScalar(value) || value instanceof Quantity);
    // Only a payload that nests all its values is searched. In a flat one, `cpu.temperature`
    // would stand in for the room's whenever that was left out.
    if (found.some((value, index) => isFree(index) && isValue(value))) return found;
    return found.map((value, index) => {
      const inside = isFree(index) ? fields.nested(this.paths[index]) : undefined;
      return inside === undefined ? value : inside;
    });
  }
}
