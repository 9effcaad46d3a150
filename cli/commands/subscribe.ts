import { once } from 'node:events';
import type { Following, Listener } from '../../lib/client/follow.js';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { SUMMARY_LIMITS } from '../../lib/limits.js';
import { SubscriptionError } from '../../lib/summaries/subscriber.js';
import type { Subscription } from '../../lib/config/summaries.js';
import { iso } from '../../lib/time.js';
import { command, group, type Given } from '../command.js';
import { open, STACK } from '../connect.js';
import { integer } from '../options.js';
import { formatSummary } from '../summarise/format.js';
import { termFlags, termsOf } from '../summarise/terms.js';
import { note, print, printable, printResult, table } from '../terminal.js';

const TERMS = {
  '<entity>': 'an id, an IRI, keywords, or * for all',
  ...termFlags(50),
  '--max-wait <seconds>': {
    help: 'close a window this long after its first event (default: 60)',
    parse: integer(1, SUMMARY_LIMITS.maxWait),
  },
  '--from-current': "begin with each matching device's last good values",
};

const FOLLOWING = {
  '--count <n>': { help: 'stop after this many notifications', parse: integer(1) },
  '--json': 'print one notification a line',
  ...STACK,
};

const watch = command('watch', {
  summary: "Show an entity's summaries until Ctrl-C",
  isDefault: true,
  takes: { ...TERMS, ...FOLLOWING },
  examples: ['weir subscribe watch pump-7'],
  async run({ entity, maxWait, fromCurrent, ...flags }) {
    const { client, stack } = await open(flags);
    const terms = { entity, maxWait, fromCurrent, ...termsOf(flags) };
    await show(`Watching ${entity}`, flags, (listener) =>
      client.watch(stack, terms, listener).catch(asUsage),
    );
  },
});

const add = command('add', {
  summary: 'Add a subscription that stays',
  takes: {
    ...TERMS,
    '--subscriber <name>': { help: 'whose it is: a level of the summaries topic', required: true },
    '--id <id>': 'its name, which replaces another of that name (default: from the entity)',
    '--to <destination>': 'mqtt, none or a configured destination (default: mqtt)',
    '--expires-in <seconds>': { help: 'when it ends (default: never)', parse: integer(1) },
    '--json': 'print it as JSON',
    ...STACK,
  },
  examples: ['weir subscribe add pump-7 --subscriber ops --k 3'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const { entity, subscriber, id, to: destination, expiresIn, maxWait, fromCurrent } = flags;
    const request = { entity, subscriber, id, destination, expiresIn, maxWait, fromCurrent };
    const added = await client.subscribe(stack, { ...request, ...termsOf(flags) }).catch(asUsage);
    const text = `${subscriber} has the subscription ${added.id}, to ${added.destination}.`;
    printResult(flags, subscriptionJson(added), printable(text));
  },
});

const list = command('list', {
  summary: 'List the subscriptions',
  takes: {
    '--subscriber <name>': "only one subscriber's",
    '--json': 'print a JSON array',
    ...STACK,
  },
  examples: ['weir subscribe list --subscriber ops'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const all = await client.listSubscriptions(stack);
    const chosen = all.filter(({ subscriber }) => subscriber === (flags.subscriber ?? subscriber));
    const header = 'subscriber,id,entity,k,window,max wait,ranking,to,made by,expires'.split(',');
    const rows = chosen.map((s) => [
      ...[s.subscriber, s.id, s.entity, s.k, s.windowSize, s.maxWait],
      ...[s.ranking, s.destination, s.origin, s.expiresAt === null ? 'never' : iso(s.expiresAt)],
    ]);
    const text = rows.length > 0 ? table(header, rows) : 'There are no subscriptions.';
    printResult(flags, chosen.map(subscriptionJson), text);
  },
});

const remove = command('remove', {
  summary: 'Remove a subscription, and drop its open windows',
  takes: { '<subscriber>': 'whose it is', '<id>': 'from the list', ...STACK },
  examples: ['weir subscribe remove ops pump-7'],
  async run({ subscriber, id, ...flags }) {
    const { client, stack } = await open(flags);
    if (!(await client.unsubscribe(stack, subscriber, id))) throw absent(subscriber, id);
    print(printable(`Removed ${subscriber}/${id}.`));
  },
});

const follow = command('follow', {
  summary: "Show a subscriber's notifications until Ctrl-C: a live view, with no guarantee",
  takes: {
    '<subscriber>': 'whose they are',
    '[id]': 'only those of one subscription',
    ...FOLLOWING,
  },
  examples: ['weir subscribe follow ops'],
  async run({ subscriber, id, ...flags }) {
    const { client, stack } = await open(flags);
    const all = await client.listSubscriptions(stack);
    if (!all.some((s) => s.subscriber === subscriber && s.id === (id ?? s.id)))
      throw absent(subscriber, id);
    await show(`Following ${subscriber}`, { ...flags, id }, (listener) =>
      client.follow(stack, subscriber, listener),
    );
  },
});

export const subscribe = group('subscribe', {
  summary: 'Watch an entity, or add, list, remove and follow subscriptions',
  examples: [
    'weir subscribe "rice university" --max-wait 5',
    'weir subscribe add pump-7 --subscriber ops',
    'weir subscribe list',
  ],
  commands: [watch, add, list, remove, follow],
});

/** Prints notifications, or those of the subscription `id`, until `count` have come or Ctrl-C. */
async function show(
  what: string,
  { count = Infinity, id, ...flags }: Given<typeof FOLLOWING> & { readonly id?: string },
  start: (listener: Listener) => Promise<Following>,
): Promise<void> {
  const done = new AbortController();
  const ended = once(done.signal, 'abort');
  let shown = 0;
  const following = await start({
    onNotification(notification) {
      if (shown >= count || (id !== undefined && notification.subscription !== id)) return;
      printResult(flags, notification, `${formatSummary(notification)}\n`);
      if (++shown === count) done.abort();
    },
    onError: (error) => note(`Cannot reach the stack, and trying again: ${messageOf(error)}`),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => done.abort());
  note(`${what}. Ctrl-C stops.`);
  await ended;
  await following.stop();
}

function subscriptionJson(subscription: Subscription): object {
  const { expiresAt } = subscription;
  return { ...subscription, expiresAt: expiresAt === null ? null : iso(expiresAt) };
}

function absent(subscriber: string, id?: string): WeirError {
  const which = id === undefined ? 'subscriptions' : `subscription ${id}`;
  return new WeirError(`${subscriber} has no ${which}. See \`weir subscribe list\`.`);
}

function asUsage(error: unknown): never {
  throw error instanceof SubscriptionError ? new UsageError(error.message) : error;
}
