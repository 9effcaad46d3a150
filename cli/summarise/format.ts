import type { Notification, SummaryFact } from '../../lib/summaries/notification.js';
import { localName } from '../../lib/text.js';
import { counted, printable } from '../terminal.js';

/** A notification for people: a heading, then a line for each fact, with IRIs shortened. */
export function formatSummary({ entity, events, closedBy, facts }: Notification): string {
  const rows = facts.map((fact) =>
    [labelOf(fact, entity), valueOf(fact, entity, facts)].map(printable),
  );
  const width = rows.reduce((widest, [label]) => Math.max(widest, label.length), 0);
  const taken = counted(events, 'event');
  return [
    `${printable(entity)} (${taken}, closed by ${closedBy})`,
    ...rows.map(([label, value]) => `  ${label.padEnd(width)}  ${value}`),
  ].join('\n');
}

function labelOf({ subject, property }: SummaryFact, entity: string): string {
  return subject === entity ? localName(property) : `${localName(property)} of`;
}

function valueOf(fact: SummaryFact, entity: string, all: readonly SummaryFact[]): string {
  const { subject, property, value, unit, min, max, publisher, quality } = fact;
  if (subject !== entity) return shorten(subject);
  const isDisputed = all.some(
    (other) => other.property === property && other.publisher !== publisher,
  );
  return [
    shorten(String(value)),
    unit,
    quality && `(${quality})`,
    min !== max && `(${min} to ${max})`,
    isDisputed && publisher && `from ${publisher}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** An IRI that ends in a bare number keeps the step before it, as in `actor/585`. */
function shorten(text: string): string {
  const name = localName(text);
  return name !== text && /^\d+$/.test(name) ? text.split('/').slice(-2).join('/') : name;
}
