import type { Fact } from '../model/fact.js';
import { MINUTE } from '../time.js';
import { compareText } from '../text.js';

/** How far a publisher's clock may run ahead and still be believed. */
const CLOCK_TOLERANCE = MINUTE;

/** The paper's event (its equation 1): a fact, and its place in time. */
export interface FactEvent {
  readonly fact: Fact;
  /** Which of two facts is newer: the publisher's time if credible, or else that of arrival. */
  readonly at: number;
  /** Orders the facts that are dated by one arrival. It is 0 for those with their own time. */
  readonly order: number;
  /** When it arrived, which `maxWait` counts from. Null for a fact from a file. */
  readonly receivedAt: number | null;
  /** It states nothing, and takes back the value that its publisher gave the property at that time. */
  readonly retracts?: boolean;
}

/** An event on its way to a stack's windows. */
export interface IdentifiedEvent {
  readonly event: FactEvent;
  readonly receivedAt: number;
  /** The same for every copy of the event. */
  readonly fingerprint: number;
}

/** @param position The fact's place among those that arrived with it, from 0. */
export function received(fact: Fact, receivedAt: number, position: number): FactEvent {
  return fact.time !== null && fact.time <= receivedAt + CLOCK_TOLERANCE
    ? { fact, at: fact.time, order: 0, receivedAt }
    : { fact, at: receivedAt, order: position + 1, receivedAt };
}

/**
 * Dates the facts of a file, which has no receive times. One with no time, or with a time after
 * `now`, is taken to have arrived just after the newest fact above it.
 */
export function recording(now: number): (fact: Fact) => FactEvent {
  let newest = 0;
  let position = 0;
  return (fact) => {
    if (fact.time === null || fact.time > now + CLOCK_TOLERANCE) {
      return { fact, at: newest, order: ++position, receivedAt: null };
    }
    newest = Math.max(newest, fact.time);
    return { fact, at: fact.time, order: 0, receivedAt: null };
  };
}

/** Whether `at` is a time that can be shown, and not only a place in a file. */
export function isDated(event: FactEvent): boolean {
  return event.order === 0 || event.receivedAt !== null;
}

/** A tie breaks on content, so that the order of arrival never matters. */
export function newestFirst(a: FactEvent, b: FactEvent): number {
  return b.at - a.at || b.order - a.order || compareContent(a.fact, b.fact);
}

export function compareContent(a: Fact, b: Fact): number {
  return (
    compareText(a.property, b.property) ||
    compareText(String(a.value), String(b.value)) ||
    compareText(a.subject, b.subject) ||
    compareText(a.unit ?? '', b.unit ?? '') ||
    compareText(a.publisher, b.publisher) ||
    compareText(a.kind + typeof a.value, b.kind + typeof b.value)
  );
}

/** What a resend has in common with its original, or undefined if the fact has no id. */
export function resendKey({ id, publisher, subject, property, value }: Fact): string | undefined {
  // The content is part of it, since one id can cover a whole message or recur after a reboot.
  return id === undefined ? undefined : [publisher, id, subject, property, value].join('\0');
}
