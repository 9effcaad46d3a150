import type { Fact } from '../domain/fact.js';
import { hash53, shortHash } from '../hash.js';
import { rankByDiversity } from './diversity.js';
import { entryOf, merge, summaryFact, type FusedFact } from './entry.js';
import type { FactEvent } from './event.js';
import { byAge, currentFacts, distinctFacts, type Latest } from './fusion.js';
import type { ClosedBy, Notification } from './notification.js';
import type { Subscription } from './subscription.js';
import { HEALTH, type Vocabulary } from './vocabulary.js';

/** A `TumblingWindow` as plain JSON. Tables hold it, so a change needs a new format version. */
export interface WindowState {
  /** How many windows have closed, which is also the number of the open one. */
  readonly closed: number;
  /** How many of those sent a notification. */
  readonly notified: number;
  readonly openedAt: number | null;
  readonly entries: readonly FusedFact[];
  readonly latest: readonly (readonly [number, Latest])[];
  /** Of the last window's facts and of the last summary, for `onlyChanges`. */
  readonly digests: readonly [window: number, summary: number] | null;
}

export interface WindowOptions {
  readonly subscription: Subscription;
  readonly entity: string;
  readonly vocabulary: Vocabulary;
  /** Close a window early rather than let its facts take more bytes than this in a notification. */
  readonly maxBytes?: number;
}

/** The successive windows of one subscription over one entity. Events are fused as they come. */
export class TumblingWindow {
  readonly #options: WindowOptions;
  readonly #entries = new Map<string | number, FusedFact>();
  readonly #latest: Map<number, Latest>;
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
    for (const entry of state?.entries ?? []) this.#insert(entry);
  }

  get state(): WindowState {
    return {
      closed: this.#closed,
      notified: this.#notified,
      openedAt: this.#openedAt,
      entries: [...this.#entries.values()].map(withoutId),
      latest: [...this.#latest],
      digests: this.#digests,
    };
  }

  /** When `maxWait` runs out. Null if the window is empty, or its events have no receive time. */
  get dueAt(): number | null {
    if (this.#openedAt === null) return null;
    return this.#openedAt + this.#options.subscription.maxWait * 1000;
  }

  /** Counts an event, and appends to `out` the notification of any window that it closes. */
  add(event: FactEvent, out: Notification[]): void {
    const { subscription, maxBytes } = this.#options;
    const entry = entryOf(event);
    if ((event.receivedAt ?? -Infinity) >= (this.dueAt ?? Infinity)) this.close('time', out);
    if (maxBytes !== undefined && this.#bytes + sizeOf(entry) + RANGE_BYTES > maxBytes) {
      this.close('size', out);
    }
    this.#openedAt ??= event.receivedAt;
    this.#insert(entry);
    if (this.#events >= subscription.windowSize) this.close('count', out);
  }

  /** Closes the window, unless it is empty, and appends its notification, if any, to `out`. */
  close(closedBy: ClosedBy, out: Notification[]): void {
    if (this.#events === 0) return;
    const { subscription, entity } = this.#options;
    const { subscriber, id, ranking, onlyChanges } = subscription;
    const { all, best } = this.#rank();

    if (!onlyChanges || this.#isNews(all, best)) {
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
        facts: best.map((entry) => summaryFact(entry, ranking === 'diversity')),
      });
    }
    this.#closed++;
    this.#entries.clear();
    this.#openedAt = null;
    this.#events = this.#bytes = 0;
  }

  #insert(entry: FusedFact): void {
    const slot = this.#slotOf(entry.event.fact);
    const before = this.#entries.get(slot);
    const after = before ? merge(before, entry) : entry;
    this.#entries.set(slot, after);
    this.#events += entry.count;
    if (this.#options.maxBytes !== undefined) {
      this.#bytes += sizeOf(after) - (before ? sizeOf(before) : 0);
    }
  }

  /** Events with one slot are fused at once. Spellings and units are reconciled on closing. */
  #slotOf(fact: Fact): string | number {
    const { subscription, vocabulary, entity } = this.#options;
    if (subscription.ranking === 'none') return this.#entries.size;
    const replaces = subscription.ranking === 'diversity' && vocabulary.isSingleValued(fact);
    const tail = replaces ? `from\0${fact.publisher}` : `${typeof fact.value}\0${fact.value}`;
    const subject = fact.subject === entity ? '' : fact.subject;
    return `${subject}\0${fact.property}\0${fact.unit ?? ''}\0${tail}`;
  }

  #rank(): { all: readonly FusedFact[]; best: readonly FusedFact[] } {
    const { subscription, entity, vocabulary } = this.#options;
    const { ranking, k, pinned } = subscription;
    if (ranking !== 'diversity') {
      const all = [...this.#entries.values()].sort(byAge);
      return { all, best: ranking === 'none' ? all : all.slice(0, k) };
    }
    const all = currentFacts(entity, this.#entries.values(), vocabulary, this.#latest);
    const first = new Set([HEALTH, ...pinned].map(vocabulary.key));
    return { all, best: rankByDiversity(entity, distinctFacts(all), k, first) };
  }

  /**
   * A changed value is promoted for one window only, so the summary can differ from the last
   * although nothing has changed. Hence the window's own digest is compared as well.
   */
  #isNews(all: readonly FusedFact[], best: readonly FusedFact[]): boolean {
    if (best.length === 0) return false;
    const before = this.#digests;
    const [window, summary] = [digest(all), digest(best)];
    const isNews = window !== before?.[0] && summary !== before?.[1];
    this.#digests = [window, isNews || !before ? summary : before[1]];
    return isNews;
  }
}

/** Of what entries say, whatever their order and times. A spike counts, even once it is over. */
function digest(entries: readonly FusedFact[]): number {
  const lines = entries.map(({ event: { fact }, range }) =>
    [fact.subject, fact.property, fact.value, fact.unit, range].join('\0'),
  );
  return hash53([...new Set(lines)].sort().join('\n'));
}

/** The most that `min`, `max` and `count` add to a fact. */
const RANGE_BYTES = 80;

const utf8 = new TextEncoder();

/** SQS and SNS get each half of a surrogate pair as an escape of six bytes. */
function sizeOf(entry: FusedFact): number {
  const json = `${JSON.stringify(summaryFact(entry, true))},`;
  return utf8.encode(json.replace(/[\ud800-\udfff\ufffe\uffff]/g, '\\u0000')).length;
}

/** A fact's id has served its purpose once the fact is counted, and does not deflate. */
function withoutId(entry: FusedFact): FusedFact {
  return { ...entry, event: { ...entry.event, fact: { ...entry.event.fact, id: undefined } } };
}
