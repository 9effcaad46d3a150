import * as z from 'zod';
import { ConfigError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { filterOf, isTagName, levelNames } from '../payloads/topic-filter.js';
import { gateSchema } from './gate.js';
import { partitionSchema, resolvePartition, topicsOf, type Partition } from './partitions.js';
import { payloadSchema, payloadTags } from './payload.js';
import { describeIssues } from './problems.js';
import { deploymentSchema, retentionSchema } from './stack.js';
import { summariesSchema } from './summaries.js';
import { variableSchema, type Variable } from './variables.js';

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  name: z
    .string()
    .regex(
      /^[A-Za-z][A-Za-z0-9_-]{0,23}$/,
      'must be a letter and up to 23 more letters, digits, hyphens or underscores',
    )
    .describe('Names the stack, its topics and its queues.'),
  partitions: z.array(partitionSchema).min(1).max(LIMITS.partitions),
  variables: z.record(z.string().min(1).max(LIMITS.nameLength), variableSchema),
  gate: gateSchema.prefault({}),
  payload: payloadSchema.prefault({}),
  summaries: summariesSchema.prefault({}),
  retention: retentionSchema.prefault({}),
  deployment: deploymentSchema.prefault({}),
});

export type { ConfigInput } from './input/index.js';

/** A checked configuration with every default filled in. It is plain JSON. */
export interface Config extends Omit<
  z.output<typeof configSchema>,
  '$schema' | 'partitions' | 'variables'
> {
  readonly partitions: readonly Partition[];
  readonly variables: readonly Variable[];
}

/**
 * @param source Names the input in the error, such as a file's path.
 * @throws ConfigError listing every mistake by field.
 */
export function parseConfig(input: unknown, source?: string): Config {
  const parsed = configSchema.safeParse(input, { reportInput: true });
  const problems = [...describeIssues(parsed.error?.issues ?? []), ...conflicts(input)];
  if (!parsed.success || problems.length > 0) throw new ConfigError(problems, source);

  const { partitions, variables, ...sections } = parsed.data;
  delete sections.$schema;
  return {
    ...sections,
    partitions: partitions.map(resolvePartition),
    variables: Object.entries(variables).map(([name, variable]) => ({ name, ...variable })),
  };
}

/** The names of the tags that a configuration takes from topics and payloads. */
export function tagNames({
  partitions,
  payload,
}: Pick<Config, 'partitions' | 'payload'>): string[] {
  const inTopics = partitions.flatMap(topicsOf).flatMap(levelNames).filter(isTagName);
  return [...new Set([...inTopics, ...payloadTags(payload).map(([name]) => name)])];
}

/** Mistakes that span fields. They are sought in whatever parses, so that none hides another. */
function* conflicts(input: unknown): Generator<string> {
  const given = z.looseObject({}).safeParse(input).data ?? {};

  const partitions = (z.array(z.unknown()).safeParse(given.partitions).data ?? []).map((entry) => {
    const { data } = partitionSchema.safeParse(entry);
    return data === undefined ? undefined : resolvePartition(data);
  });
  for (const [index, partition] of partitions.entries()) {
    if (!partition) continue;
    const earlier = partitions.slice(0, index);
    if (earlier.some((other) => other?.name === partition.name)) {
      yield `partitions[${index}]: "${partition.name}" is listed twice`;
    }
    const filters = topicsOf(partition).map(filterOf);
    const taken = earlier.flatMap((other) => topicsOf(other ?? {})).map(filterOf);
    if (filters.some((filter) => taken.includes(filter))) {
      yield `partitions[${index}].topic: another partition has the same topic`;
    }
    if (filters.length > LIMITS.topicsPerPartition) {
      yield `partitions[${index}].topic: must have at most ${LIMITS.topicsPerPartition} entries`;
    }
  }
  if (partitions.length > 0 && partitions.every((partition) => partition?.available === false)) {
    yield 'partitions: at least one must be available';
  }

  const variables = z.looseObject({}).safeParse(given.variables).data;
  const tags = tagNames({
    partitions: partitions.filter((partition) => partition !== undefined),
    payload: payloadSchema.safeParse(given.payload).data ?? {},
  });
  if (tags.length > LIMITS.tags) {
    yield `payload.tags: with those in topics, there must be at most ${LIMITS.tags} tags`;
  }

  if (!variables) return;
  for (const tag of tags.filter((name) => Object.hasOwn(variables, name))) {
    yield `variables.${tag}: a tag has the same name`;
  }
  // The schema passes over this key in silence.
  if (Object.hasOwn(given.variables as object, '__proto__')) {
    yield 'variables.__proto__: is a reserved name. Choose another, and give this one as its path';
  }
  const weights = Object.values(variables).map((v) => variableSchema.safeParse(v).data?.weight);
  if (weights.length === 0 || weights.length > LIMITS.variables) {
    yield `variables: must name 1 to ${LIMITS.variables} variables`;
  } else if (weights.every((weight) => weight === 0)) {
    yield 'variables: at least one must have a weight above 0';
  }
}
