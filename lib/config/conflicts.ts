/** Mistakes that span fields. They are sought in whatever parses, so that none hides another. */
import * as z from 'zod';
import { LIMITS } from '../limits.js';
import { DEFAULT_TYPE } from '../names.js';
import { filterOf, overlap } from '../topic-filter.js';
import { layered } from './device-types.js';
import {
  listPartitions,
  partitionSchema,
  partitionsSchema,
  resolvePartition,
  topicsOf,
  type Partition,
} from './partitions.js';
import { payloadSchema, tagNames } from './payload.js';
import { variableSchema } from './variables.js';

type Fields = Record<string, unknown>;

/** One device type, as far as it can be read. */
interface Draft {
  readonly type: string;
  /** What the names of its fields start with. */
  readonly at: string;
  /** Undefined in place of one that has mistakes. */
  readonly partitions: readonly (Partition | undefined)[];
  readonly variables?: Fields;
  readonly payload: object;
}

/** Such a name is part of keys, paths and the names of tables. */
const NAME = /^[A-Za-z][\w-]{0,31}$/;

export function* conflicts(input: unknown): Generator<string> {
  const given = fieldsOf(input);
  if (!given) return;
  const declared = Object.entries(fieldsOf(given.deviceTypes) ?? {});
  const draft = (type: string, at: string, own: Fields = {}): Draft => ({
    ...{ type, at, partitions: partitionsIn(type, own.partitions) },
    variables: fieldsOf(own.variables),
    payload: layered(fieldsOf(given.payload), fieldsOf(own.payload)),
  });

  const types = declared.map(([type, own]) => draft(type, `deviceTypes.${type}.`, fieldsOf(own)));
  const lacking = ['partitions', 'variables'].filter((field) => given[field] === undefined);
  if (lacking.length < 2 || types.length === 0) {
    for (const field of lacking) yield `${field}: is required`;
    types.unshift(draft(DEFAULT_TYPE, '', given));
  }

  const named = [
    ...['deviceTypes', 'groups', 'rules', 'webhooks'].map((key) => [key, given[key]] as const),
    ...declared.map(([type, own]) => [`deviceTypes.${type}.rules`, fieldsOf(own)?.rules] as const),
  ];
  for (const [section, entries] of named) {
    for (const name of Object.keys(fieldsOf(entries) ?? {})) {
      if (NAME.test(name)) continue;
      yield `${section}.${name}: must be named by a letter and up to 31 more letters, digits, hyphens or underscores`;
    }
  }
  for (const [index, type] of types.entries()) {
    yield* partitionConflicts(type);
    yield* variableConflicts(type);
    for (const earlier of types.slice(0, index)) yield* clashes(type, earlier);
  }
  if (types.length > LIMITS.deviceTypes) {
    yield `deviceTypes: there must be at most ${LIMITS.deviceTypes} types`;
  }
  if (types.length > 1 && types.flatMap((type) => type.partitions).length > LIMITS.partitions) {
    yield `deviceTypes: together they must have at most ${LIMITS.partitions} partitions`;
  }
}

/** The object itself, since a schema's copy would pass over the key `__proto__` in silence. */
function fieldsOf(value: unknown): Fields | undefined {
  return z.looseObject({}).safeParse(value).success ? (value as Fields) : undefined;
}

function partitionsIn(type: string, given: unknown): (Partition | undefined)[] {
  const entries = Array.isArray(given)
    ? (given as unknown[])
    : listPartitions(type, partitionsSchema.safeParse(given).data ?? []);
  return entries.map((entry) => {
    const { data } = partitionSchema.safeParse(entry);
    return data === undefined ? undefined : resolvePartition(data);
  });
}

function filtersOf(partition: Partition | undefined): string[] {
  return topicsOf(partition ?? {}).map(filterOf);
}

function* partitionConflicts({ at, partitions }: Draft): Generator<string> {
  for (const [index, partition] of partitions.entries()) {
    if (!partition) continue;
    const field = `${at}partitions[${index}]`;
    const earlier = partitions.slice(0, index);
    if (earlier.some((other) => other?.name === partition.name)) {
      yield `${field}: "${partition.name}" is listed twice`;
    }
    const filters = filtersOf(partition);
    if (earlier.flatMap(filtersOf).some((taken) => filters.includes(taken))) {
      yield `${field}.topic: another partition has the same topic`;
    }
    if (filters.length > LIMITS.topicsPerPartition) {
      yield `${field}.topic: must have at most ${LIMITS.topicsPerPartition} entries`;
    }
  }
  if (partitions.length > 0 && partitions.every((partition) => partition?.available === false)) {
    yield `${at}partitions: at least one must be available`;
  }
}

function* variableConflicts({ at, partitions, variables, payload }: Draft): Generator<string> {
  const tags = tagNames({
    partitions: partitions.filter((partition) => partition !== undefined),
    payload: payloadSchema.safeParse(payload).data ?? {},
  });
  if (tags.length > LIMITS.tags) {
    yield `${at}payload.tags: with those in topics, there must be at most ${LIMITS.tags} tags`;
  }

  if (!variables) return;
  for (const tag of tags.filter((name) => Object.hasOwn(variables, name))) {
    yield `${at}variables.${tag}: a tag has the same name`;
  }
  if (Object.hasOwn(variables, '__proto__')) {
    yield `${at}variables.__proto__: is a reserved name. Choose another, and give this one as its path`;
  }
  const weights = [];
  for (const [name, given] of Object.entries(variables)) {
    const variable = variableSchema.safeParse(given).data;
    weights.push(variable?.weight);
    if (variable?.strict && variable.enforce === false) {
      yield `${at}variables.${name}.strict: withholds values, which "enforce": false forbids. Set one of the two`;
    }
  }
  if (weights.length === 0 || weights.length > LIMITS.variables) {
    yield `${at}variables: must name 1 to ${LIMITS.variables} variables`;
  } else if (weights.every((weight) => weight === 0)) {
    yield `${at}variables: at least one must have a weight above 0`;
  }
}

/** A message has exactly one type, which follows from its topic's partition. */
function* clashes({ type, at, partitions }: Draft, other: Draft): Generator<string> {
  if (type.toLowerCase() === other.type.toLowerCase()) {
    const holder = other.at ? `the type ${other.type}` : 'the top-level partitions and variables';
    yield `deviceTypes.${type}: the name is taken by ${holder}`;
  }
  const taken = other.partitions.flatMap(filtersOf);
  for (const [index, partition] of partitions.entries()) {
    const field = `${at}partitions[${index}]`;
    if (partition && other.partitions.some((theirs) => theirs?.name === partition.name)) {
      yield `${field}: the type ${other.type} has a partition "${partition.name}" too`;
    }
    for (const filter of filtersOf(partition)) {
      const clash = taken.find((theirs) => overlap(filter, theirs));
      if (clash) yield `${field}.topic: ${filter} overlaps ${clash} of the type ${other.type}`;
    }
  }
}
