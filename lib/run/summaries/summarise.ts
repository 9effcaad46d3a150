import pMap from 'p-map';
import type { Stack } from '../../store/stack.js';
import { addressOf, DirectoryCache } from '../../store/subscriptions.js';
import type { Matcher } from '../../summaries/matcher.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { contentsOf, type Contents } from './contents.js';
import { asksFor, MAX_HOPS, overflowMessages } from './overflow.js';
import { startingEvents } from './start.js';
import { eventsOf, takeTurns, tasksFor, type WindowTask } from './tasks.js';
import { WindowKeeper, type WindowContext } from './window-keeper.js';

/** How many calls to a table are under way at once. */
const CALLS = { concurrency: 16 };

/**
 * Counts facts into the windows that they match. A fact that matches none costs no write. What does
 * not fit in a subscriber's turn, or in the invocation, comes back here through the overflow queue.
 */
export function summariseStage(services: Stack): Stage {
  const vocabulary = new Vocabulary(services.config.weir.summaries);
  const cache = new DirectoryCache(services);

  const saveAliases = async (matcher: Matcher, batch: readonly Contents[]): Promise<void> => {
    const learned = batch.flatMap(({ events }) =>
      events.flatMap(({ event }) => matcher.learnAlias(event.fact) ?? []),
    );
    await services.registry.putAliases(learned).catch((error: unknown) => {
      cache.forget();
      throw error;
    });
  };

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const directory = await cache.current();
    const { matcher } = directory;
    const context = { services, vocabulary, invocation };
    const batch = [...work.readEach((message) => contentsOf(services.config, message)).values()];
    const fresh = batch.filter(({ overflow, start }) => !overflow && !start);
    await saveAliases(matcher, fresh);

    await pMap(
      fresh.flatMap(({ message, refusals }) => refusals.map((entry) => ({ message, entry }))),
      ({ message, entry }) => work.attempt([message], () => services.payloads.add(entry)),
      CALLS,
    );
    await runTasks(context, work, tasksFor(fresh, matcher), 0);
    for (const { message, events, overflow, start } of batch) {
      if (overflow) {
        const all = tasksFor([{ message, events }], matcher);
        const own = all.filter((task) => asksFor(overflow, task));
        await runTasks(context, work, own, overflow.hops);
      } else if (start) {
        await work.attempt([message], async () => {
          const current = await startingEvents(services, start, directory, invocation);
          const all = tasksFor([{ message, events: current }], matcher);
          const own = all.filter((task) => addressOf(task.subscription) === addressOf(start));
          await runTasks(context, work, own, start.part ? 1 : 0);
        });
      }
    }
    return work.intact;
  };
}

/**
 * Updates the tasks' windows, and passes on those that must wait. Subscribers take turns only at
 * first, since what has been passed on is one subscriber's.
 *
 * @param hops How often these tasks have been passed on already.
 */
async function runTasks(
  context: WindowContext,
  work: Work<QueuedMessage>,
  tasks: readonly WindowTask[],
  hops: number,
): Promise<void> {
  const { services, invocation } = context;
  const passOn = async (rest: readonly WindowTask[]): Promise<void> => {
    if (hops >= MAX_HOPS) {
      for (const { about } of rest) work.fail(about.messages, 'There was no time for a window.');
      return;
    }
    const messages = overflowMessages(services.config.weir.name, rest, hops + 1);
    const unsent = await services.queues.send(messages);
    for (const [{ sources }, cause] of unsent) work.fail(sources, cause);
  };

  const unfinished: WindowTask[] = [];
  const run = async (task: WindowTask): Promise<void> => {
    const { subscription, about } = task;
    if (!invocation.hasTime()) return void unfinished.push(task);
    try {
      await new WindowKeeper(context, subscription, about.entity).add(eventsOf(task));
    } catch (error) {
      if (invocation.hasTime()) work.fail(about.messages, error);
      else unfinished.push(task);
    }
  };

  const { now, later } = hops === 0 ? takeTurns(tasks) : { now: tasks, later: [] };
  await Promise.all([pMap(now, run, CALLS), passOn(later)]);
  await passOn(unfinished);
}
