import type { SummariesConfig, Subscription } from '../config/summaries.js';
import type { Fact } from '../model/fact.js';
import { hash53 } from '../hash.js';
import { resendKey, type FactEvent } from './event.js';
import { listAliases, Matcher } from './matcher.js';
import type { Notification } from './notification.js';
import { isLive } from '../config/subscription.js';
import { Vocabulary } from './vocabulary.js';
import { TumblingWindow } from './window.js';

/** A resend is recognised among at least this many of the latest matching facts with an id. */
const RESENDS_REMEMBERED = 100_000;

/**
 * Pavlopoulou and Curry's window-based entity summarisation, in memory. A stack runs the same matcher
 * and windows over a table. Keywords, `maxWait`, `onlyChanges`, expiry and `diversity` are Weir's own.
 */
export class SummaryEngine {
  readonly #matcher: Matcher;
  readonly #vocabulary: Vocabulary;
  readonly #windows = new Map<Subscription, Map<string, TumblingWindow>>();
  #seen = new Set<number>();
  #seenBefore = new Set<number>();

  /** @param settings The `summaries` of a parsed configuration. */
  constructor(settings: SummariesConfig) {
    this.#matcher = new Matcher(settings.subscriptions, listAliases(settings.aliases));
    this.#vocabulary = new Vocabulary(settings);
  }

  /** Takes one event, and gives the notifications of the windows that it closed. */
  publish(event: FactEvent): Notification[] {
    const out: Notification[] = [];
    let isResend: boolean | undefined;
    this.#matcher.learnAlias(event.fact);
    this.#matcher.match(event.fact, (subscription, entity) => {
      if (event.receivedAt !== null && !isLive(subscription, event.receivedAt)) return;
      isResend ??= this.#isResend(event.fact);
      if (!isResend) this.#window(subscription, entity).add(event, out);
    });
    return out;
  }

  /** Closes the windows whose `maxWait` has run out. */
  closeDue(now: number): Notification[] {
    const out: Notification[] = [];
    for (const window of this.#all())
      if (now >= (window.dueAt ?? Infinity)) window.close('time', out);
    return out;
  }

  /** Closes every open window, as at the end of a file. */
  closeAll(): Notification[] {
    const out: Notification[] = [];
    for (const window of this.#all()) window.close('end', out);
    return out;
  }

  *#all(): Generator<TumblingWindow> {
    for (const windows of this.#windows.values()) yield* windows.values();
  }

  #window(subscription: Subscription, entity: string): TumblingWindow {
    let windows = this.#windows.get(subscription);
    if (!windows) this.#windows.set(subscription, (windows = new Map<string, TumblingWindow>()));
    let window = windows.get(entity);
    if (!window) {
      window = new TumblingWindow({ subscription, entity, vocabulary: this.#vocabulary });
      windows.set(entity, window);
    }
    return window;
  }

  #isResend(fact: Fact): boolean {
    const key = resendKey(fact);
    if (key === undefined) return false;
    const hash = hash53(key);
    if (this.#seen.has(hash) || this.#seenBefore.has(hash)) return true;
    if (this.#seen.add(hash).size >= RESENDS_REMEMBERED) {
      this.#seenBefore = this.#seen;
      this.#seen = new Set();
    }
    return false;
  }
}
