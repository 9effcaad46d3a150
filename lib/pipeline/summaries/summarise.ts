import pMap from 'p-map';
import { addressOf, DirectoryCache } from '../../storage/directory.js';
import type { Services } from '../../storage/interfaces.js';
import type { Matcher } from '../../summaries/matcher.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type Invocation, type QueuedMessage, type Stage } from '../batch.js';
import { contentsOf, type Contents } from './contents.js';
import { asksFor, MAX_HOPS, overflowMessages } from './overflow.js';
import { startingEvents, type StartServices } from './start.js';
import { eventsOf, takeTurns, visitsFor, type Visit } from './visits.js';
import { WindowKeeper, type WindowServices } from './window-keeper.js';

export type SummariseServices = WindowServices &
  StartServices &
  Pick<Services, 'registry' | 'quarantine'>;

/** How many calls to a table are under way at once. */
const CALLS = { concurrency: 16 };

/**
 * Counts facts into the windows that they match. A fact that matches none costs no write. What does
 * not fit in a subscriber's turn, or in the invocation, comes back here through the overflow queue.
 */
export function summariseStage(services: SummariseServices): Stage {
  const vocabulary = new Vocabulary(services.config.summaries);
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

  /** @param hops How often these visits have been passed on already. */
  async function serve(
    visits: readonly Visit[],
    hops: number,
    work: Work<QueuedMessage>,
    invocation: Invocation,
  ): Promise<void> {
    const passOn = async (rest: readonly Visit[]): Promise<void> => {
      if (hops >= MAX_HOPS) {
        for (const { about } of rest) work.fail(about.messages, 'There was no time for a window.');
        return;
      }
      const messages = overflowMessages(services.config.name, rest, hops + 1);
      const unsent = await services.queues.send(messages);
      for (const [{ sources }, cause] of unsent) work.fail(sources, cause);
    };

    const unfinished: Visit[] = [];
    const make = async (visit: Visit): Promise<void> => {
      const { subscription, about } = visit;
      if (!invocation.hasTime()) return void unfinished.push(visit);
      try {
        const context = { services, vocabulary, invocation };
        await new WindowKeeper(context, subscription, about.entity).add(eventsOf(visit));
      } catch (error) {
        if (invocation.hasTime()) work.fail(about.messages, error);
        else unfinished.push(visit);
      }
    };

    const { now, later } = hops === 0 ? takeTurns(visits) : { now: visits, later: [] };
    await Promise.all([pMap(now, make, CALLS), passOn(later)]);
    await passOn(unfinished);
  }

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const directory = await cache.current();
    const { matcher } = directory;
    const batch = messages.flatMap((message) => {
      try {
        return [contentsOf(services.config, message)];
      } catch (error) {
        work.fail([message], error);
        return [];
      }
    });
    const fresh = batch.filter(({ overflow, start }) => !overflow && !start);
    await saveAliases(matcher, fresh);

    await pMap(
      fresh.flatMap(({ message, refusals }) => refusals.map((entry) => ({ message, entry }))),
      ({ message, entry }) => work.attempt([message], () => services.quarantine.add(entry)),
      CALLS,
    );
    await serve(visitsFor(fresh, matcher), 0, work, invocation);
    for (const { message, events, overflow, start } of batch) {
      if (overflow) {
        const all = visitsFor([{ message, events }], matcher);
        await serve(
          all.filter((visit) => asksFor(overflow, visit)),
          overflow.hops,
          work,
          invocation,
        );
      } else if (start) {
        await work.attempt([message], async () => {
          const current = await startingEvents(services, start, directory, invocation);
          const all = visitsFor([{ message, events: current }], matcher);
          const own = all.filter(
            ({ subscription }) => addressOf(subscription) === addressOf(start),
          );
          await serve(own, start.part ? 1 : 0, work, invocation);
        });
      }
    }
    return work.intact;
  };
}
