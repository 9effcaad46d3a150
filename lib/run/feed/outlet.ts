import pLimit from 'p-limit';
import type { Broker } from '../../aws/broker.js';
import type { Outlet } from '../../aws/outlet.js';
import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import { WeirError } from '../../errors.js';
import { feedPublications, type FeedPublication } from './publications.js';

/** How many publications are under way at once. The SDK keeps 50 connections. */
const CONCURRENCY = 48;

/**
 * Republishes stored readings on MQTT, at least once. A refused publication fails the store's message,
 * so the reading's summaries wait for the retry too.
 *
 * Messages are finished in the order of the calls. Had they shared the slots, all would run out of
 * time together, and every publication would be made and billed again.
 */
export function feedOutlet(config: Config, broker: Broker): Outlet {
  const slots = pLimit(CONCURRENCY);

  return async ({ type }, readings, deadline) => {
    let failure: { readonly cause: unknown } | undefined;
    const publish = (
      { topic, payload }: FeedPublication,
      after: Promise<void>[] = [],
    ): Promise<void> =>
      slots(async () => {
        await Promise.all(after);
        // An invocation that timed out would repeat the messages that it had finished, too.
        if (!deadline.hasTime())
          failure ??= { cause: new WeirError('There was no time left for the feed.') };
        if (failure) return;
        await broker.publish(topic, payload).catch((cause: unknown) => (failure ??= { cause }));
      });

    const inOrder = feedPublications(config.weir, type, readings).sort((a, b) => a.time - b.time);
    const byTopic = [...groupBy(inOrder, ({ topic }) => topic).values()];
    const earlier = byTopic.map((same) => same.slice(0, -1).map((own) => publish(own)));
    // Many consumers keep only a topic's last message, so the newest waits for the others.
    await Promise.all(byTopic.map((same, i) => publish(same[same.length - 1], earlier[i])));
    if (failure) throw failure.cause;
  };
}

/** Calls each of the outlets that a stack has, in turn. */
export function allOutlets(...outlets: (Outlet | undefined)[]): Outlet {
  return async (...stored) => {
    for (const outlet of outlets) await outlet?.(...stored);
  };
}
