import type { Fact } from '../../../lib/model/fact.js';
import { parseSummaries } from '../../support/summaries-config.js';
import { received, SummaryEngine } from '../../../lib/summaries/index.js';
import { entityOf, paperFacts, paperSubscriptions, PUBLISHERS, seeded } from './generator.js';

const FACTS = 300_000;
const ROUNDS = 3;
const SENSORS = ['temperature', 'humidity', 'pressure', 'co2', 'light', 'noise', 'power', 'flow'];

/** As after `JSON.parse`, no two facts share a string, so none has its hash worked out already. */
const fresh = (facts: Fact[]): Fact[] => JSON.parse(JSON.stringify(facts));

export const WORKLOADS = {
  triples: () => fresh(paperFacts(FACTS / PUBLISHERS, 1)),
  sensors() {
    const random = seeded(1);
    return fresh(
      Array.from({ length: FACTS }, (_, i) => ({
        subject: entityOf(i % PUBLISHERS),
        property: SENSORS[Math.floor(random() * SENSORS.length)],
        value: Math.round(random() * 1000) / 10,
        kind: 'scalar',
        time: i,
        publisher: `publisher-${i % 3}`,
      })),
    );
  },
};

/** Facts a second of processor time, in the median round. Half the idle subscriptions are keywords. */
export function throughput(workload: () => Fact[], ranking: string, idle: number) {
  const subscriptions = [
    ...paperSubscriptions({ k: 10, windowSize: 50, ranking }),
    ...Array.from({ length: idle }, (_, i) => ({
      subscriber: `idle-${i}`,
      entity: i % 2 ? `absent-${i}` : `entity ${PUBLISHERS + i}`,
    })),
  ];
  const settings = parseSummaries({ subscriptions });
  const rates = Array.from({ length: ROUNDS }, () => {
    const facts = workload();
    const engine = new SummaryEngine(settings);
    const started = process.cpuUsage();
    for (let i = 0; i < facts.length; i++) engine.publish(received(facts[i], i, 0));
    const { user, system } = process.cpuUsage(started);
    return Math.round(facts.length / ((user + system) / 1e6));
  });
  return rates.sort((a, b) => a - b)[ROUNDS >> 1];
}
