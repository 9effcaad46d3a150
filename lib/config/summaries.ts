import * as z from 'zod';
import { shortHash } from '../hash.js';
import { SUMMARY_LIMITS } from '../limits.js';
import { DESTINATIONS, RANKINGS } from './subscription.js';
import { spelling } from '../text.js';

const properties = z.array(z.string().min(1));

const subscriberSchema = z
  .string()
  .regex(/^[^/+#\p{Cc}\p{Cs}]+$/u, 'must be one MQTT topic level, without /, + or #')
  .refine((name) => Buffer.byteLength(name) <= SUMMARY_LIMITS.subscriberBytes, {
    error: `must have at most ${SUMMARY_LIMITS.subscriberBytes} bytes`,
  });

export const subscriptionIdSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'must be a letter or digit and up to 63 more letters, digits, dots, hyphens or underscores',
  );

/** What a subscriber chooses. Only the operator says who the subscriber is and where it is reached. */
const termsSchema = z.strictObject({
  entity: z
    .string()
    .trim()
    .min(1)
    .refine((entity) => !/^<\s*>$/.test(entity), { error: 'must not be empty' })
    .describe('An id, an IRI, keywords, or * for every entity. `<boiler>` makes a word an id.'),
  id: subscriptionIdSchema
    .optional()
    .describe("Its name among the subscriber's. Default: made from the entity."),
  k: z.int().min(1).max(SUMMARY_LIMITS.k).default(5).describe('Facts in a summary, at the most.'),
  windowSize: z
    .int()
    .min(1)
    .max(SUMMARY_LIMITS.windowSize)
    .default(50)
    .describe('Events that close a window.'),
  ranking: z
    .string()
    .toLowerCase()
    .pipe(z.enum(RANKINGS))
    .default('diversity')
    .describe('diversity, recency or none.'),
  maxWait: z
    .int()
    .min(1)
    .max(SUMMARY_LIMITS.maxWait)
    .default(60)
    .describe('Seconds after its first event at which a window closes, full or not.'),
  pinned: properties.default([]).describe('Properties that come first.'),
  onlyChanges: z.boolean().default(false).describe('Stay silent when nothing has changed.'),
  fromCurrent: z
    .boolean()
    .optional()
    .describe("Begin with each matching device's last good values. Default: false."),
  expiresAt: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2030-01-31T12:00:00Z' })
    .optional()
    .describe('When the subscription ends. Default: never.'),
});

export const subscriptionSchema = termsSchema
  .extend({
    subscriber: subscriberSchema.describe('Who is told: a level of the summaries topic.'),
    destination: z
      .string()
      .default(DESTINATIONS.mqtt)
      .describe('mqtt, none, or a name under summaries.destinations.'),
  })
  .transform(({ id, expiresAt, ...terms }) => {
    const expiry = expiresAt === undefined ? null : Date.parse(expiresAt);
    return { ...terms, id: id ?? defaultId(terms.entity), expiresAt: expiry };
  })
  .refine((whole) => Buffer.byteLength(JSON.stringify(whole)) <= SUMMARY_LIMITS.subscriptionBytes, {
    path: ['entity'],
    error: `with the rest of the subscription, must fit in ${SUMMARY_LIMITS.subscriptionBytes} bytes`,
  });

export type SubscriptionInput = z.input<typeof subscriptionSchema>;

/**
 * The subscription of Pavlopoulou and Curry's paper (its equation 2), with every default filled in.
 * `expiresAt` is in milliseconds since 1970.
 */
export type Subscription = Readonly<z.output<typeof subscriptionSchema>>;

/** Asking twice for one entity gives one subscription, unless the ids say otherwise. */
export function defaultId(entity: string): string {
  if (subscriptionIdSchema.safeParse(entity).success) return entity;
  const letters = entity.match(/[A-Za-z0-9]+/g)?.slice(-3) ?? ['entity'];
  return `${letters.join('-').slice(0, 40)}-${shortHash(entity, 6)}`;
}

const destinationSchema = z
  .strictObject({
    type: z.enum(['sqs', 'sns']).describe('A queue or a topic.'),
    arn: z
      .string()
      .regex(
        /^arn:[\w-]+:(sqs|sns):[\w-]+:\d{12}:[\w-]+$/,
        'must be the ARN of a standard queue or topic',
      )
      .optional()
      .describe('An existing queue or topic, in any region. Default: the stack makes one.'),
  })
  .refine(({ type, arn }) => arn === undefined || arn.split(':')[2] === type, {
    path: ['arn'],
    error: 'must belong to the service that type names',
  });

export type Destination = z.output<typeof destinationSchema>;

const sectionSchema = z.strictObject({
  subscriptions: z
    .array(subscriptionSchema)
    .default([])
    .describe('Those that only a deployment can change.'),
  destinations: z
    .record(z.string(), destinationSchema)
    .default({})
    .describe('The queues and topics that subscriptions may deliver to, by name.'),
  aliases: z
    .record(z.string(), z.array(z.string().min(1)))
    .default({})
    .describe('Further names by which keywords find an entity, by its id.'),
  synonyms: z
    .array(properties.min(2))
    .default([
      ['temperature', 'temp'],
      ['energy usage', 'energy use', 'energy consumption'],
      ['latitude', 'lat'],
      ['longitude', 'lon', 'lng'],
    ])
    .describe('Groups of names for one property.'),
  singleValued: properties.default([]).describe('Properties whose newer value replaces the older.'),
  multiValued: properties.default([]).describe('Properties whose values add up to a set.'),
  unhealthyAfter: z
    .int()
    .min(1)
    .max(1000)
    .default(5)
    .describe("Refused readings in a row that become a fact about a device's health."),
});

export type SummariesConfig = z.output<typeof sectionSchema>;

export const summariesSchema = sectionSchema.superRefine((section, context) => {
  for (const [path, message] of conflicts(section)) {
    context.addIssue({ code: 'custom', path, message });
  }
});

export function destinationNames({
  destinations,
}: Pick<SummariesConfig, 'destinations'>): string[] {
  return [...Object.values(DESTINATIONS), ...Object.keys(destinations)];
}

function* conflicts(section: SummariesConfig): Generator<[PropertyKey[], string]> {
  for (const name of Object.keys(section.destinations)) {
    if (!/^[A-Za-z][\w-]{0,23}$/.test(name) || Object.hasOwn(DESTINATIONS, name)) {
      const rule = 'a letter and up to 23 more letters, digits, hyphens or underscores';
      yield [['destinations', name], `must be named by ${rule}, and not mqtt or none`];
    }
  }
  const destinations = destinationNames(section);
  const ids = new Set<string>();
  for (const [index, { subscriber, entity, id, destination }] of section.subscriptions.entries()) {
    if (!destinations.includes(destination)) {
      yield [['subscriptions', index, 'destination'], `must be one of ${destinations.join(', ')}`];
    }
    // A subscription with mistakes of its own has not been given its default id.
    const key = `${subscriber}/${id ?? entity}`;
    if (ids.has(key)) yield [['subscriptions', index, 'id'], `${key} is listed twice`];
    ids.add(key);
  }
  const groups = new Map<string, number>();
  for (const [index, group] of section.synonyms.entries()) {
    for (const name of group) {
      const first = groups.get(spelling(name)) ?? index;
      if (first !== index) yield [['synonyms', index], `"${name}" is in another group too`];
      groups.set(spelling(name), first);
    }
  }
  const single = section.singleValued.map(spelling);
  for (const name of section.multiValued) {
    if (single.includes(spelling(name))) yield [['multiValued'], `"${name}" is single-valued too`];
  }
}
