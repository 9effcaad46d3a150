import type { Subscription } from '../config/summaries.js';
import { hash53, shortHash } from '../hash.js';
import type { Fact } from '../model/fact.js';
import { SECOND } from '../time.js';
import { rankByDiversity } from './diversity.js';
import type { FactEvent } from './event.js';
import { byAge, fusedFactOf, merge, summaryFact, type FusedFact } from './fused-fact.js';
import { currentFacts, distinctFacts } from './fusion.js';
import type { LastValue, WindowState } from './messages.js';
import type { ClosedBy, Notification } from './notification.js';
import { ALARMS, HEALTH, type Vocabulary } from './vocabulary.js';

export interface WindowOptions {
  readonly subscription: Subscription;
  readonly entity: string;
  readonly vocabulary: Vocabulary;
  /** Close a window early rather than let its facts take more bytes than this in a notification. */
  readonly maxBytes?: number;
}

/** What the successive values of one sensor have in common. */
const SOURCE = ['subject', 'property', 'publisher'] as const;

/** The successive windows of one subscription over one entity. Events are fused as they come. */
export class TumblingWindow {
  readonly #options: WindowOptions;
  readonly #facts = new Map<string | number, FusedFact>();
  readonly #latest: Map<number, LastValue>;
  #closed: number;
  #notified: number;
  #openedAt: number | null;
  #digests: WindowState['digests'];
  #events = 0;
  #bytes = 0;

  constructor(options: WindowOptions, state?: WindowState) {
    this.#options = options;
    this.#closed = state?.closed ?? 0;
    this.#notified = state?.notified ?? 0;
    this.#openedAt = state?.openedAt ?? null;
    this.#digests = state?.digests ?? null;
    this.#latest = new Map(state?.latest);
    for (const fused of state?.entries ?? []) this.#insert(fused);
  }

  get state(): WindowState {
    return {
      closed: this.#closed,
      notified: this.#notified,
      openedAt: this.#openedAt,
      entries: [...this.#facts.values()].map(withoutId),
      latest: [...this.#latest],
      digests: this.#digests,
    };
  }

  /** When `maxWait` runs out. Null if the window is empty, or its events have no receive time. */
  get dueAt(): number | null {
    if (this.#openedAt === null) return null;
    return this.#openedAt + this.#options.subscription.maxWait * SECOND;
  }

  /** Counts an event, and appends to `out` the notification of any window that it closes. */
  add(event: FactEvent, out: Notification[]): void {
    if (event.retracts) return this.#retract(event);
    const { subscription, maxBytes } = this.#options;
    const fused = fusedFactOf(event);
    if ((event.receivedAt ?? -Infinity) >= (this.dueAt ?? Infinity)) this.close('time', out);
    if (maxBytes !== undefined && this.#bytes + sizeOf(fused) + RANGE_BYTES > maxBytes) {
      this.close('size', out);
    }
    this.#openedAt ??= event.receivedAt;
    this.#insert(fused);
    if (this.#events >= subscription.windowSize) this.close('count', out);
  }

  /** Closes the window, unless it is empty, and appends its notification, if any, to `out`. */
  close(closedBy: ClosedBy, out: Notification[]): void {
    if (this.#events === 0) return;
    const { subscription, entity } = this.#options;
    const { subscriber, id, ranking, onlyChanges } = subscription;
    const { all, best } = this.#rank();

    if (!onlyChanges || this.#hasChanged(all, best)) {
      // With the opening time, ids stay unique even if the count restarts after a long silence.
      const number = `${this.#closed}\0${this.#openedAt}`;
      out.push({
        id: shortHash(`${subscriber}\0${id}\0${entity}`) + shortHash(number),
        subscriber,
        subscription: id,
        entity,
        sequence: ++this.#notified,
        closedBy,
        events: this.#events,
        facts: best.map((fused) => {
          const [fact, { kind }] = [summaryFact(fused, ranking === 'diversity'), fused.event.fact];
          return ranking === 'none' && kind !== 'scalar' ? { ...fact, kind } : fact;
        }),
      });
    }
    this.#keepOnly([]);
  }

  /** A fused fact cannot be taken apart, so one whose range may have the value keeps only its newest. */
  #retract({ fact, at, order }: FactEvent): void {
    if (this.#events === 0) return;
    const kept = [...this.#facts.values()].flatMap((fused) => {
      const { event, since = event.at } = fused;
      const isOwn = SOURCE.every((field) => event.fact[field] === fact[field]);
      if (isOwn && event.at === at && event.order < order) return [];
      return isOwn && since <= at && at < event.at ? fusedFactOf(event) : fused;
    });
    this.#keepOnly(kept);
  }

  /** With no facts left, the window is over. */
  #keepOnly(facts: readonly FusedFact[]): void {
    this.#facts.clear();
    this.#events = this.#bytes = 0;
    for (const fused of facts) this.#insert(fused);
    if (facts.length > 0) return;
    this.#closed++;
    this.#openedAt = null;
  }

  #insert(fused: FusedFact): void {
    const key = this.#fusionKey(fused.event.fact);
    const before = this.#facts.get(key);
    const after = before ? merge(before, fused) : fused;
    this.#facts.set(key, after);
    this.#events += fused.count;
    if (this.#options.maxBytes !== undefined) {
      this.#bytes += sizeOf(after) - (before ? sizeOf(before) : 0);
    }
  }

  /** Events with the same key are fused on arrival. Spellings and units are reconciled on closing. */
  #fusionKey(fact: Fact): string | number {
    const { subscription, vocabulary, entity } = this.#options;
    if (subscription.ranking === 'none') return this.#facts.size;
    const replaces = subscription.ranking === 'diversity' && vocabulary.isSingleValued(fact);
    const tail = replaces ? `from\0${fact.publisher}` : `${typeof fact.value}\0${fact.value}`;
    const subject = fact.subject === entity ? '' : fact.subject;
    return `${subject}\0${fact.property}\0${fact.unit ?? ''}\0${tail}`;
  }

  #rank(): { all: readonly FusedFact[]; best: readonly FusedFact[] } {
    const { subscription, entity, vocabulary } = this.#options;
    const { ranking, k, pinned } = subscription;
    if (ranking !== 'diversity') {
      const all = [...this.#facts.values()].sort(byAge);
      return { all, best: ranking === 'none' ? all : all.slice(0, k) };
    }
    const all = currentFacts(entity, this.#facts.values(), vocabulary, this.#latest);
    const first = new Set([ALARMS, HEALTH, ...pinned].map(vocabulary.key));
    return { all, best: rankByDiversity(entity, distinctFacts(all), k, first) };
  }

  /**
   * A changed value is promoted for one window only, so the summary can differ from the last
   * although nothing has changed. Hence the window's own digest is compared as well.
   */
  #hasChanged(all: readonly FusedFact[], best: readonly FusedFact[]): boolean {
    if (best.length === 0) return false;
    const before = this.#digests;
    const [window, summary] = [digest(all), digest(best)];
    const hasChanged = window !== before?.[0] && summary !== before?.[1];
    this.#digests = [window, hasChanged || !before ? summary : before[1]];
    return hasChanged;
  }
}

/** A hash of the facts' values and ranges, whatever their order and times. A past spike changes it. */
function digest(facts: readonly FusedFact[]): number {
  const lines = facts.map(({ event: { fact }, range }) =>
    [fact.subject, fact.property, fact.value, fact.unit, range].join('\0'),
  );
  return hash53([...new Set(lines)].sort().join('\n'));
}

/** The most that `min`, `max` and `count`, or else `kind`, add to a fact. */
const RANGE_BYTES = 80;

const utf8 = new TextEncoder();

/** A fact's bytes in a notification. For SQS and SNS, each half of a surrogate pair takes six. */
function sizeOf(fused: FusedFact): number {
  const json = `${JSON.stringify(summaryFact(fused, true))},`;
  return utf8.encode(json.replace(/[\ud800-\udfff\ufffe\uffff]/g, '\\u0000')).length;
}

/** Ids are not stored: they are not needed once a fact is counted, and they compress badly. */
function withoutId(fused: FusedFact): FusedFact {
  return { ...fused, event: { ...fused.event, fact: { ...fused.event.fact, id: undefined } } };
}
