import { rankByDiversity } from './diversity.js';
import { byAge, fusedFactOf, summaryFact, type FusedFact } from './fused-fact.js';
import { currentFacts, distinctFacts } from './fusion.js';
import type { SummaryFact } from './notification.js';
import { ALARMS, HEALTH, type Vocabulary } from './vocabulary.js';

/** An entity keeps its newest facts, up to this many. */
const MOST_FACTS = 256;

/** What is known of one entity, from the notifications of a subscription whose `ranking` is `none`. It is fused and ranked as a window is. */
export class CurrentFacts {
  private facts: FusedFact[] = [];
  private arrivals = 0;

  constructor(
    private readonly entity: string,
    private readonly vocabulary: Vocabulary,
  ) {}

  /** @param facts The newest first. Notifications may come in any order. */
  add(facts: readonly SummaryFact[]): void {
    const added = facts.toReversed().map(({ kind, publisher = '', time = '', ...rest }) => {
      const at = Date.parse(time) || 0;
      return fusedFactOf({
        fact: { ...rest, kind: kind ?? ('scalar' as const), publisher, time: at },
        at,
        order: ++this.arrivals,
        receivedAt: at,
      });
    });
    const current = currentFacts(this.entity, [...this.facts, ...added], this.vocabulary);
    const keyOf = ({ event: { fact } }: FusedFact): string =>
      JSON.stringify([fact.subject, fact.property, fact.value, fact.publisher]);
    const oldestFirst = current.sort(byAge).reverse();
    const once = new Map(oldestFirst.map((own) => [keyOf(own), fusedFactOf(own.event)]));
    this.facts = [...once.values()].sort(byAge).slice(0, MOST_FACTS);
  }

  /** Alarms and health come first. */
  best(k: number): SummaryFact[] {
    const { entity, vocabulary } = this;
    const distinct = distinctFacts(currentFacts(entity, this.facts, vocabulary));
    return rankByDiversity(entity, distinct, k, new Set([ALARMS, HEALTH].map(vocabulary.key))).map(
      (own) => summaryFact(own, false),
    );
  }
}
