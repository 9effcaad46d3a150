import type * as z from 'zod';
import { ConfigError } from '../errors.js';
import { conflicts } from './conflicts.js';
import { resolveTypes, typeRuleConflicts, type DeviceType } from './device-types.js';
import { groupConflicts } from './group-settings.js';
import { describeIssues } from './problems.js';
import { configSchema, type FleetInput } from './schema.js';
import { webhookConflicts } from './webhooks.js';

export type { ConfigInput, FleetInput } from './schema.js';
export { tagNames } from './payload.js';

type Sections = z.output<typeof configSchema>;

/**
 * The checked configuration of a whole stack, with every default filled in. It is plain JSON. Its
 * `payload` and `groups` are the top-level ones, which each type's own were made from.
 */
export interface WeirConfig extends Omit<
  Sections,
  '$schema' | 'deviceTypes' | 'partitions' | 'variables' | 'gate' | 'rules'
> {
  /** The type `readings` comes first. */
  readonly deviceTypes: readonly DeviceType[];
}

/** The configuration of one device type. `configOfType` gives another type's. */
export interface Config extends DeviceType {
  readonly weir: WeirConfig;
}

/**
 * @param source Names the input in the error, such as a file's path.
 * @returns The configuration of the first device type.
 * @throws ConfigError listing every mistake by field.
 */
export function parseConfig(input: unknown, source?: string): Config {
  const parsed = configSchema.safeParse(input, { reportInput: true });
  const problems = [...describeIssues(parsed.error?.issues ?? []), ...conflicts(input)];
  if (!parsed.success || problems.length > 0) throw new ConfigError(problems, source);

  const { name, payload, groups, webhooks, health, feed } = parsed.data;
  const { summaries, lake, retention, deployment } = parsed.data;
  const deviceTypes = resolveTypes(input as FleetInput, groups);
  const misfits = [
    ...groupConflicts(groups, deviceTypes),
    ...typeRuleConflicts(input as FleetInput, deviceTypes),
    ...webhookConflicts(webhooks, deviceTypes),
  ];
  if (misfits.length > 0) throw new ConfigError(misfits, source);
  const sections = { payload, groups, webhooks, health, feed, summaries, lake, retention };
  return { ...deviceTypes[0], weir: { name, ...sections, deployment, deviceTypes } };
}
