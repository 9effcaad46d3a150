/** The paper's latency (its section 6.2.2), measured through the broker, the queues and the table. */
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import { chunks, groupBy } from '../../../lib/collections.js';
import { topics } from '../../../lib/names.js';
import type { Notification } from '../../../lib/summaries/index.js';
import { PLANT } from '../../support/fleet.js';
import { startTestStack, until } from '../../support/stack.js';
import { mean } from './esbm.js';
import { paperFacts, paperSubscriptions, PUBLISHERS } from './generator.js';

export const FACTS_PER_SECOND = 200;
export const FACTS_PER_MESSAGE = 10;

export async function stackLatencies() {
  return [...(await measure(50)), ...(await measure(100))];
}

/** Fills one window of each entity for two subscribers at once: one unranked, one with k = 10. */
async function measure(windowSize: number) {
  const subscriptions = ['none', 'recency'].flatMap((ranking) =>
    paperSubscriptions({ k: 10, windowSize, ranking }).map((s) => ({ ...s, subscriber: ranking })),
  );
  const local = await startTestStack({
    config: { ...PLANT, summaries: { subscriptions } },
    batchWindowSeconds: 0.1,
  });
  const subscriber = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  try {
    const heard: (Notification & { at: number })[] = [];
    subscriber.on('message', (_, body) =>
      heard.push({ ...JSON.parse(String(body)), at: Date.now() }),
    );
    await subscriber.subscribeAsync(topics.summaries(PLANT.name, '#'), { qos: 1 });

    const sentAt = new Map<string, number[]>();
    const started = Date.now();
    const bursts = chunks(paperFacts(windowSize, 1), PUBLISHERS * FACTS_PER_MESSAGE);
    const messages = bursts.flatMap((burst) => [...groupBy(burst, (f) => f.publisher).values()]);
    for (const [i, facts] of messages.entries()) {
      const early = started + (i * FACTS_PER_MESSAGE * 1000) / FACTS_PER_SECOND - Date.now();
      if (early > 0) await sleep(early);
      const [{ subject, publisher }] = facts;
      sentAt.set(subject, [...(sentAt.get(subject) ?? []), Date.now()]);
      await local.publish(
        topics.facts(PLANT.name, publisher),
        facts.map(({ property, value }) => ({ subject, property, value: `<${value}>` })),
      );
    }
    await until(() => heard.length >= 2 * PUBLISHERS, 300);

    const row = (approach: string, ranking: string, start: (times: number[]) => number) => {
      const own = heard.filter((n) => n.subscriber === ranking);
      const since = (from: typeof start) =>
        Math.round(mean(own.map((n) => n.at - from(sentAt.get(n.entity)!))));
      return [windowSize, approach, own.length, since(start), since((times) => times.at(-1)!)];
    };
    return [
      row('not fused', 'none', mean),
      row('fused', 'none', (times) => times[0]),
      row('top-k', 'recency', (times) => times[0]),
    ];
  } finally {
    await subscriber.endAsync(true);
    await local.stop();
  }
}
