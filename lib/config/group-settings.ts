/** Groups as they are written, and what they become for each device type. */
import * as z from 'zod';
import { holdsNumbers } from './kinds.js';
import { LIMITS } from '../limits.js';
import type { Group } from './groups.js';
import { healthSchema } from './sections.js';
import { limitsSchema, type Variable } from './variables.js';

const glob = z.string().min(1).max(LIMITS.nameLength);
const globs = z.array(glob).min(1);

const groupSchema = z
  .strictObject({
    devices: globs
      .optional()
      .describe('Names, in which * is any text and ? one character. Default: any device.'),
    tags: z
      .record(z.string(), z.union([glob, globs], { error: 'must be text, or a list of texts' }))
      .optional()
      .describe(
        'The value, or values, that each of these tags must have. * and ? work here too. Default: any tags.',
      ),
    types: z
      .array(z.string())
      .min(1)
      .optional()
      .describe('The device types that the group is for. Default: all.'),
    variables: z
      .record(z.string(), limitsSchema)
      .default({})
      .describe("Limits that replace a variable's own."),
    health: healthSchema.optional().describe('What differs from the top-level `health`.'),
  })
  .refine(({ devices, tags = {} }) => devices !== undefined || Object.keys(tags).length > 0, {
    error: 'must choose its members by devices or by tags',
  });

export const groupsSchema = z.record(z.string(), groupSchema).optional();

export type GroupSettings = z.output<typeof groupSchema>;

type Groups = Readonly<Record<string, GroupSettings>>;

interface TypeVariables {
  readonly type: string;
  readonly variables: readonly Variable[];
}

export function resolveGroups(groups: Groups, { type, variables }: TypeVariables): Group[] {
  return Object.entries(groups)
    .filter(([, group]) => isFor(group, type))
    .map(([name, { devices, tags = {}, variables: limits, health }]) => ({
      name,
      ...(devices && { devices }),
      ...(health && { health }),
      tags: Object.fromEntries(Object.entries(tags).map(([tag, value]) => [tag, [value].flat()])),
      variables: variables.map((variable) =>
        Object.hasOwn(limits, variable.name)
          ? withLimits(variable, limits[variable.name])
          : variable,
      ),
    }));
}

/** Whether a group applies to a device type. */
export function isFor({ types }: Pick<GroupSettings, 'types'>, type: string): boolean {
  return types?.includes(type) ?? true;
}

function withLimits(variable: Variable, limits: GroupSettings['variables'][string]): Variable {
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  return { ...variable, ...Object.fromEntries(given) };
}

/** A group's limits hold in each of its types that has the variable, so they must suit them all. */
export function* groupConflicts(
  groups: Groups | undefined,
  deviceTypes: readonly TypeVariables[],
): Generator<string> {
  const known = deviceTypes.map(({ type }) => type);
  for (const [name, group] of Object.entries(groups ?? {})) {
    for (const type of group.types?.filter((given) => !known.includes(given)) ?? []) {
      yield `groups.${name}.types: "${type}" is not one of ${known.join(', ')}`;
    }
    const members = deviceTypes.filter(({ type }) => isFor(group, type));
    for (const [variableName, limits] of Object.entries(group.variables)) {
      const field = `groups.${name}.variables.${variableName}`;
      const found = members.flatMap(({ type, variables }) =>
        variables
          .filter((declared) => declared.name === variableName)
          .map((declared) => ({ type, declared })),
      );
      if (found.length === 0) yield `${field}: is not a variable of the group's device types`;
      for (const { type, declared } of found) {
        const variable = withLimits(declared, limits);
        if (!holdsNumbers(variable)) {
          if ((limits.min ?? limits.max) === undefined) continue;
          yield `${field}: is ${declared.type} in the type ${type}, so it has no min or max`;
        } else if ((variable.min ?? -Infinity) > (variable.max ?? Infinity)) {
          yield `${field}: in the type ${type}, min would be ${variable.min} and max ${variable.max}`;
        }
      }
    }
  }
}
