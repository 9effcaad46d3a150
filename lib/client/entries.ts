/** What the quarantine lists of a row: the reading if it is rejected, or else each withheld value. */
import type { Finding } from '../model/finding.js';
import type { Quarantined } from '../model/quarantined.js';
import type { Value } from '../model/reading.js';
import { unitIn } from '../model/units/recorded.js';
import { shortHash } from '../hash.js';
import type { Resolved } from '../model/resolve.js';
import { valueIn, type Row, type RowFinding } from '../model/row.js';
import { timeKey, timeOfKey } from '../formats/keys.js';
import type { UnitConverter } from '../model/units/converter.js';

const ROW_ID = /^([0-9a-z]{10})([0-9a-z]{10})-[0-9a-z]{8}$/;

/** It sorts by receive time, and tells where in the lake to look. @param variable Null for the whole reading. */
export function entryId(row: Row, variable: string | null): string {
  return `${idPrefix(row)}-${shortHash(JSON.stringify([row.key, variable]), 8)}`;
}

export function idPrefix({ receivedAt, time }: Pick<Row, 'receivedAt' | 'time'>): string {
  return timeKey(receivedAt) + timeKey(time);
}

/** Undefined for any other id, such as that of an unreadable message. */
export function timesInId(id: string): Pick<Row, 'receivedAt' | 'time'> | undefined {
  const match = ROW_ID.exec(id);
  return match ? { receivedAt: timeOfKey(match[1]), time: timeOfKey(match[2]) } : undefined;
}

/** @param shown In today's units. The words stay as they were, and name their own unit. */
export function entriesOf(shown: Resolved, converter: UnitConverter): Quarantined[] {
  const { row, raw, marks, objection } = shown;
  const { score, topic, home, device, time, receivedAt, id: readingId, tags } = row;
  const origin = { score, topic, home, device, time, receivedAt, readingId, tags };
  const inTodaysUnit = (mark: RowFinding): Finding => {
    const { variable, expected, sent = null } = mark;
    const today = (bound: number): number =>
      converter.number(variable, unitIn(row, variable), bound) ?? bound;
    return {
      ...findingOf(mark, valueIn(raw, variable) ?? sent),
      expected: expected ? [today(expected[0]), today(expected[1])] : null,
    };
  };

  if (objection?.rejects) {
    const { reason, detail } = objection;
    const entry = { id: entryId(row, null), kind: 'reading', verdict: 'rejected' } as const;
    return [
      { ...entry, reason, detail, ...origin, values: raw, findings: marks.map(inTodaysUnit) },
    ];
  }
  const findings = marks.filter(({ withheld }) => withheld).map(inTodaysUnit);
  return findings.map((finding) => {
    const { variable, reason, detail } = finding;
    const verdict = reason === 'unreadable' ? 'invalid' : 'rejected';
    const entry = { id: entryId(row, variable), kind: 'value', verdict, reason, detail } as const;
    const values = { [variable]: valueIn(raw, variable) };
    return { ...entry, ...origin, variable, values, findings: [finding] };
  });
}

/** A finding as it was before a row stored it. */
export function findingOf(mark: RowFinding, value: Value): Finding {
  const { variable, quality, reason, expected = null, detail = '' } = mark;
  return { variable, quality, reason, value, expected, detail };
}
