/** What Weir was taught. It is plain data, and is stored and passed around as JSON. */
import * as z from 'zod';
import { describeIssues } from '../../config/problems.js';
import type { Variable } from '../../config/variables.js';
import { WeirError } from '../../errors.js';
import { shortHash } from '../../hash.js';
import { unitOf } from '../../model/units/recorded.js';
import { holdsNumbers } from '../../config/kinds.js';
import { WIDTH } from './features.js';

export const MODEL_FORMAT = { format: 'weir-model', v: 1 } as const;

const place = z.int().min(0);
const scale = z.tuple([z.number(), z.number().positive(), z.number().positive()]).readonly();
const split = z.tuple([place.max(WIDTH - 1), z.number(), place, place]).readonly();

const tree = z
  .array(z.union([z.number(), split]))
  .min(1)
  .readonly()
  .refine(
    (nodes) =>
      nodes.every(
        (node, i) =>
          typeof node === 'number' ||
          node.slice(2).every((next) => next > i && next < nodes.length),
      ),
    'must lead only to its later nodes',
  );

const variable = z.object({
  name: z.string(),
  unit: z.string().optional(),
  /** The log odds above which a value is withheld. Null where the model does not help. */
  threshold: z.number().nullable(),
  /** Over the whole fleet, and for each device that it was taught on, by `deviceKey`. */
  scale,
  devices: z.record(z.string(), scale),
});

const schema = z.object({
  format: z.literal(MODEL_FORMAT.format),
  v: z.literal(MODEL_FORMAT.v),
  variables: z.array(variable).min(1),
  /** The features of an ordinary value, which an explanation compares with. */
  usual: z.array(z.number()).length(WIDTH),
  trees: z.array(tree),
});

export type TaughtModel = z.infer<typeof schema>;

/** A model names no device, so that no name outlives an erasure. */
export function deviceKey(device: string): string {
  return shortHash(device);
}

/** Follows from all that is in it. */
export function modelId(model: TaughtModel): string {
  return shortHash(JSON.stringify(schema.parse(model)), 8);
}

/** @param source Names it in an error. @throws WeirError */
export function parseModel(json: unknown, source = 'The model'): TaughtModel {
  const { format, v } = Object(json) as Record<string, unknown>;
  if (format !== MODEL_FORMAT.format)
    throw new WeirError(`${source} is not a model that \`weir teach\` wrote.`);
  if (typeof v === 'number' && v > MODEL_FORMAT.v)
    throw new WeirError(`${source} is of version ${v}, and needs a later Weir.`);
  const { data, error } = schema.safeParse(json, { reportInput: true });
  if (error) throw new WeirError(`${source} is damaged: ${describeIssues(error.issues)[0]}.`);
  return data;
}

/** Why a model cannot judge these variables. Values of no stated unit are taken to be in the other's. */
function misfitsOf(model: TaughtModel, variables: readonly Variable[]): string[] {
  return model.variables.flatMap(({ name, unit }) => {
    const found = variables.find((other) => other.name === name);
    if (!found) return `it was taught with ${name}, and there is no such variable`;
    if (!holdsNumbers(found))
      return `it was taught with numbers for ${name}, which is ${found.type}`;
    const isSameUnit = unit === undefined || unit === (unitOf(found) ?? unit);
    return isSameUnit ? [] : `it was taught with ${name} in ${unit}, and not in ${unitOf(found)}`;
  });
}

/** @throws WeirError */
export function checkFit(model: TaughtModel, variables: readonly Variable[]): void {
  const misfits = misfitsOf(model, variables);
  if (misfits.length > 0)
    throw new WeirError(`The model does not fit: ${misfits.join('; ')}. Teach it again.`);
}
