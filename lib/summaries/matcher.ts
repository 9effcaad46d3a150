import type { Fact } from '../model/fact.js';
import { append, memo } from './maps.js';
import { parseQuery } from './query.js';
import { isLive } from '../config/subscription.js';
import type { Subscription } from '../config/summaries.js';
import { localName, words } from '../text.js';

interface KeywordSubscription {
  readonly subscription: Subscription;
  readonly keywords: readonly string[];
}

/** Another name by which keywords find an entity. */
export interface Alias {
  readonly entity: string;
  readonly name: string;
}

const NAMING =
  /^((rdfs|skos|foaf|schema|pref|alt|alternate|friendly|display) )*(label|name|alias|title)$/;
const isNaming = memo((property) => NAMING.test(words(localName(property)).join(' ')));

/** Finds the subscriptions for a fact through indexes, so those that do not match cost nothing. */
export class Matcher {
  readonly #every: Subscription[] = [];
  readonly #byId = new Map<string, Subscription[]>();
  /** Each subscription is filed under just one of its keywords: the least used so far. */
  readonly #byKeyword = new Map<string, KeywordSubscription[]>();
  readonly #byAlias = new Map<string, Subscription[]>();
  readonly #byOwnName = memo((entity) => this.#find(entity));

  constructor(subscriptions: readonly Subscription[], aliases: Iterable<Alias> = []) {
    for (const subscription of subscriptions) this.#index(subscription);
    for (const alias of aliases) this.#addAlias(alias);
  }

  /** Calls back once for each subscription, and each entity of its that the fact describes. */
  match(fact: Fact, visit: (subscription: Subscription, entity: string) => void): void {
    const { subject, value } = fact;
    for (const subscription of this.#every) visit(subscription, subject);
    this.#visitNamed(subject, visit);
    // A triple describes its object too. `*` leaves objects out, or each class would get a window.
    if (fact.kind === 'iri' && value !== subject) this.#visitNamed(String(value), visit);
  }

  /** Whether a subscription that is live at `now` wants the facts whose subject is `entity`. */
  covers(entity: string, now: number): boolean {
    return this.subscriptionsTo(entity).some((subscription) => isLive(subscription, now));
  }

  /** The subscriptions that want the facts whose subject is `entity`, live or not. */
  subscriptionsTo(entity: string): Subscription[] {
    return [...this.#every, ...this.#byOwnName(entity), ...(this.#byAlias.get(entity) ?? [])];
  }

  /** Learns an alias from a fact such as `rdfs:label`. Gives it back if another subscription now matches. */
  learnAlias({ subject, property, value }: Fact): Alias | undefined {
    if (this.#byKeyword.size === 0 || typeof value !== 'string' || !isNaming(property)) return;
    const alias = { entity: subject, name: value };
    return this.#addAlias(alias) ? alias : undefined;
  }

  #visitNamed(entity: string, visit: (subscription: Subscription, entity: string) => void): void {
    for (const subscription of this.#byOwnName(entity)) visit(subscription, entity);
    if (this.#byAlias.size === 0) return;
    for (const subscription of this.#byAlias.get(entity) ?? []) visit(subscription, entity);
  }

  #index(subscription: Subscription): void {
    const query = parseQuery(subscription.entity);
    if (query.type === 'every') {
      this.#every.push(subscription);
    } else if (query.type === 'exact') {
      append(this.#byId, query.id, subscription);
    } else {
      const load = (word: string): number => this.#byKeyword.get(word)?.length ?? 0;
      const rarest = query.words.reduce((a, b) => (load(b) < load(a) ? b : a));
      append(this.#byKeyword, rarest, { subscription, keywords: query.words });
    }
  }

  #addAlias({ entity, name }: Alias): boolean {
    const known = this.subscriptionsTo(entity);
    const further = this.#search(name).filter((subscription) => !known.includes(subscription));
    for (const subscription of further) append(this.#byAlias, entity, subscription);
    return further.length > 0;
  }

  #find(entity: string): Subscription[] {
    const name = localName(entity);
    const exact = [...new Set([entity, name])].flatMap((id) => this.#byId.get(id) ?? []);
    return [...exact, ...this.#search(name)];
  }

  #search(name: string): Subscription[] {
    if (this.#byKeyword.size === 0) return [];
    // Lower case is tried too, so that "mcdonald" finds McDonald as well as "mc donald" does.
    const present = new Set([...words(name), ...words(name.toLowerCase())]);
    return [...present]
      .flatMap((word) => this.#byKeyword.get(word) ?? [])
      .filter(({ keywords }) => keywords.every((word) => present.has(word)))
      .map(({ subscription }) => subscription);
  }
}

/** The configuration's `aliases` as a list. */
export function listAliases(aliases: Record<string, readonly string[]>): Alias[] {
  return Object.entries(aliases).flatMap(([entity, all]) => all.map((name) => ({ entity, name })));
}
