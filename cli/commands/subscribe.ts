import { once } from 'node:events';
import type { Command } from 'commander';
import type { Following, Listener } from '../../lib/client/follow.js';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { SUMMARY_LIMITS } from '../../lib/limits.js';
import { SubscriptionError } from '../../lib/summaries/subscriber.js';
import { iso } from '../../lib/time.js';
import { addStackOptions, openStackOf } from '../connect.js';
import { examples, integer, subcommandHint } from '../options.js';
import { formatSummary } from '../summarise/format.js';
import { addTermOptions, termsOf, type TermFlags } from '../summarise/terms.js';
import { note, print, printable, printJson, table } from '../terminal.js';

interface FollowFlags {
  count?: number;
  json?: boolean;
}

interface LiveTermFlags extends TermFlags {
  maxWait?: number;
  fromCurrent?: boolean;
}

interface AddFlags extends LiveTermFlags {
  subscriber: string;
  id?: string;
  to?: string;
  expiresIn?: number;
  json?: boolean;
}

export function declareSubscribe(program: Command): void {
  const subscribe = program
    .command('subscribe')
    .description('Watch an entity, or add, list, remove and follow subscriptions')
    .addHelpText('after', subcommandHint('subscribe watch'))
    .addHelpText(
      'after',
      examples(
        'weir subscribe "rice university" --max-wait 5',
        'weir subscribe add pump-7 --subscriber ops',
        'weir subscribe list',
      ),
    );
  const declare = (name: string, description: string, example: string): Command =>
    addStackOptions(subscribe.command(name, { isDefault: name === 'watch' }))
      .description(description)
      .addHelpText('after', examples(`weir subscribe ${name} ${example}`));

  addFollowOptions(
    addLiveTerms(
      declare('watch', "Show an entity's summaries until Ctrl-C (the default)", 'pump-7'),
    ),
  ).action(runWatch);

  addLiveTerms(declare('add', 'Add a subscription that stays', 'pump-7 --subscriber ops --k 3'))
    .requiredOption('--subscriber <name>', 'whose it is: a level of the summaries topic')
    .option('--id <id>', 'its name, which replaces another of that name (default: from the entity)')
    .option('--to <destination>', 'mqtt, none or a configured destination (default: mqtt)')
    .option('--expires-in <seconds>', 'when it ends (default: never)', integer(1))
    .option('--json', 'print it as JSON')
    .action(runAdd);

  declare('list', 'List the subscriptions', '--subscriber ops')
    .option('--subscriber <name>', "only one subscriber's")
    .option('--json', 'print a JSON array')
    .action(runList);

  declare('remove', 'Remove a subscription, and drop its open windows', 'ops pump-7')
    .argument('<subscriber>')
    .argument('<id>', 'from the list')
    .action(runRemove);

  addFollowOptions(
    declare(
      'follow',
      "Show a subscriber's notifications until Ctrl-C: a live view, with no guarantee",
      'ops',
    ),
  )
    .argument('<subscriber>')
    .argument('[id]', 'only those of one subscription')
    .action(runFollow);
}

function addLiveTerms(command: Command): Command {
  return addTermOptions(command, 50)
    .argument('<entity>', 'an id, an IRI, keywords, or * for all')
    .option(
      '--max-wait <seconds>',
      'close a window this long after its first event (default: 60)',
      integer(1, SUMMARY_LIMITS.maxWait),
    )
    .option('--from-current', "begin with each matching device's last good values");
}

function liveTermsOf(flags: LiveTermFlags): object {
  return { ...termsOf(flags), maxWait: flags.maxWait, fromCurrent: flags.fromCurrent };
}

function addFollowOptions(command: Command): Command {
  return command
    .option('--count <n>', 'stop after this many notifications', integer(1))
    .option('--json', 'print one notification a line');
}

async function runWatch(
  entity: string,
  flags: LiveTermFlags & FollowFlags,
  command: Command,
): Promise<void> {
  const stack = await openStackOf(command);
  const { watch } = await import('../../lib/client/follow.js');
  const terms = { entity, ...liveTermsOf(flags) };
  await show(`Watching ${entity}`, flags, (listener) =>
    watch(stack, terms, listener).catch(asUsage),
  );
}

async function runAdd(entity: string, flags: AddFlags, command: Command): Promise<void> {
  const stack = await openStackOf(command);
  const { subscribe } = await import('../../lib/client/subscriptions.js');
  const { subscriber, id, to: destination, expiresIn } = flags;
  const request = { entity, subscriber, id, destination, expiresIn, ...liveTermsOf(flags) };
  const added = await subscribe(stack, request).catch(asUsage);
  if (flags.json) printJson(withIsoTime(added));
  else print(printable(`${subscriber} has the subscription ${added.id}, to ${added.destination}.`));
}

async function runList(
  flags: { subscriber?: string; json?: boolean },
  command: Command,
): Promise<void> {
  const { listSubscriptions } = await import('../../lib/client/subscriptions.js');
  const all = (await listSubscriptions(await openStackOf(command)))
    .filter(({ subscriber }) => subscriber === (flags.subscriber ?? subscriber))
    .map(withIsoTime);
  if (flags.json) return printJson(all);
  if (all.length === 0) return print('There are no subscriptions.');
  const header = 'subscriber,id,entity,k,window,max wait,ranking,to,made by,expires'.split(',');
  const rows = all.map((s) => [
    ...[s.subscriber, s.id, s.entity, s.k, s.windowSize, s.maxWait],
    ...[s.ranking, s.destination, s.origin, s.expiresAt ?? 'never'],
  ]);
  print(table(header, rows));
}

async function runRemove(
  subscriber: string,
  id: string,
  _: object,
  command: Command,
): Promise<void> {
  const { unsubscribe } = await import('../../lib/client/subscriptions.js');
  if (!(await unsubscribe(await openStackOf(command), subscriber, id)))
    throw absent(subscriber, id);
  print(printable(`Removed ${subscriber}/${id}.`));
}

async function runFollow(
  subscriber: string,
  id: string | undefined,
  flags: FollowFlags,
  command: Command,
): Promise<void> {
  const stack = await openStackOf(command);
  const { follow } = await import('../../lib/client/follow.js');
  const { listSubscriptions } = await import('../../lib/client/subscriptions.js');
  const all = await listSubscriptions(stack);
  if (!all.some((s) => s.subscriber === subscriber && s.id === (id ?? s.id))) {
    throw absent(subscriber, id);
  }
  await show(`Following ${subscriber}`, flags, (listener) =>
    follow(stack, subscriber, {
      ...listener,
      onNotification: (n) =>
        n.subscription === (id ?? n.subscription) && listener.onNotification(n),
    }),
  );
}

/** Prints notifications until there are enough or the user has seen enough. */
async function show(
  what: string,
  { count = Infinity, json }: FollowFlags,
  start: (listener: Listener) => Promise<Following>,
): Promise<void> {
  const done = new AbortController();
  const ended = once(done.signal, 'abort');
  let shown = 0;
  const following = await start({
    onNotification(notification) {
      if (shown >= count) return;
      print(json ? JSON.stringify(notification) : `${formatSummary(notification)}\n`);
      if (++shown === count) done.abort();
    },
    onError: (error) => note(`Cannot reach the stack, and trying again: ${messageOf(error)}`),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => done.abort());
  note(`${what}. Ctrl-C stops.`);
  await ended;
  await following.stop();
}

function withIsoTime<T extends { expiresAt: number | null }>(
  subscription: T,
): Omit<T, 'expiresAt'> & { expiresAt: string | null } {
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
