import * as z from 'zod';
import { INCIDENT_KINDS, SEVERITIES } from './kinds.js';

/** The complaint does not quote the text, which may be the secret itself. */
const secret = z
  .string()
  .regex(
    /^(secretsmanager|ssm):(arn:[\w:/+=.@-]+|[\w/+=.@-]+)$/,
    'must say where it is kept, as secretsmanager:NAME or ssm:/NAME, and never hold the value itself',
  );

const names = z.array(z.string()).min(1);

const filters = {
  severities: z
    .array(z.enum(SEVERITIES))
    .min(1)
    .optional()
    .describe('An incident that is no alarm counts as a warning. Default: all.'),
  kinds: z
    .array(z.enum(INCIDENT_KINDS))
    .min(1)
    .optional()
    .describe('Kinds of incident. Default: all.'),
  types: names.optional().describe('Device types. Default: all.'),
  groups: names.optional().describe('Groups of devices. Default: every device.'),
};

export const webhookSchema = z.discriminatedUnion(
  'format',
  [
    z.strictObject({
      format: z.literal('slack').describe("A message to one of Slack's incoming webhooks."),
      url: secret.describe('Where its address is kept: secretsmanager:NAME or ssm:/NAME.'),
      ...filters,
    }),
    z.strictObject({
      format: z.literal('pagerduty').describe("An event for PagerDuty's Events API v2."),
      key: secret.describe('Where its integration key is kept: secretsmanager:NAME or ssm:/NAME.'),
      url: secret
        .optional()
        .describe("Where another address is kept. Default: PagerDuty's US one."),
      ...filters,
    }),
    z.strictObject({
      format: z.literal('json').describe('JSON, signed as Standard Webhooks specifies.'),
      url: secret.describe('Where its address is kept: secretsmanager:NAME or ssm:/NAME.'),
      key: secret.describe('Where its signing secret, whsec_ and base64, is kept.'),
      ...filters,
    }),
  ],
  { error: 'must be an object whose format is slack, pagerduty or json' },
);

export type Webhook = z.output<typeof webhookSchema>;

export interface SecretName {
  readonly service: 'secretsmanager' | 'ssm';
  /** A name or an ARN. */
  readonly id: string;
}

export function secretName(reference: string): SecretName {
  const [service, ...id] = reference.split(':');
  return { service: service as SecretName['service'], id: id.join(':') };
}

/** A filter that could never match would keep alarms from somebody in silence. */
export function* webhookConflicts(
  webhooks: Readonly<Record<string, Webhook>> = {},
  deviceTypes: readonly { type: string; groups: readonly { name: string }[] }[],
): Generator<string> {
  const known = {
    types: deviceTypes.map(({ type }) => type),
    groups: deviceTypes.flatMap(({ groups }) => groups.map(({ name }) => name)),
  };
  for (const [name, webhook] of Object.entries(webhooks)) {
    for (const field of ['types', 'groups'] as const) {
      for (const given of webhook[field]?.filter((named) => !known[field].includes(named)) ?? [])
        yield `webhooks.${name}.${field}: the configuration has no "${given}"`;
    }
  }
}
