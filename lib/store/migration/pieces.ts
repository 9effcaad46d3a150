/**
 * Formats 1 and 2 kept a reading in up to five places. Each gives a piece of it here, under the key
 * that users knew it by.
 */
import { isBad, type Finding } from '../../model/finding.js';
import { plainMark, type Mark } from '../../model/mark.js';
import type { Quarantined } from '../../model/quarantined.js';
import type { WithUnits } from '../../model/units/recorded.js';
import type { Row } from '../../model/row.js';
import type { OutgoingReading } from '../../model/stored-reading.js';
import { blockKey } from '../../formats/blocks.js';

export interface Piece extends Partial<Pick<Row, 'topic' | 'home' | 'keptDays'>> {
  readonly type: string;
  readonly role: (typeof ROLES)[number];
  /** For a piece of one value, it has that value alone. */
  readonly reading: OutgoingReading;
  /** The quarantine's explanations. */
  readonly findings?: readonly Finding[];
}

/** Where pieces disagree, the earlier role is believed. */
export const ROLES = ['stored', 'rejected', 'amendment', 'released', 'withheld'] as const;

export function piecesOfBlock(
  type: string,
  block: readonly OutgoingReading[],
  keptDays?: number,
): Piece[] {
  return block.map(({ amends, ...reading }) => ({
    type,
    role: amends ? 'amendment' : 'stored',
    reading: { ...reading, key: amends ?? reading.key },
    keptDays,
  }));
}

export interface EarlierEntry extends Quarantined, WithUnits {
  /** For a withheld value, where the rest of its reading was stored. */
  readonly storedAt?: { source: string; partition: string; ordinal: number; row: number };
  readonly release?: { verdicts: { partition: string; marks?: Mark[] }[]; done: boolean };
}

/** For an entry that has values. A reading whose release was completed is in a block, and gives none. */
export function piecesOfEntry(type: string, entry: EarlierEntry, keptDays?: number): Piece[] {
  const { id, device, time, receivedAt, score, values = {}, units, tags, readingId } = entry;
  const { topic, home, findings, reason, detail, storedAt, release } = entry;
  const [verdict] = release?.verdicts ?? [];
  const marks = findings?.map((finding) =>
    plainMark({ ...finding, withheld: isBad(finding) && finding.reason !== 'required' }),
  );
  const sent = { device, time, receivedAt, score, values, units, tags, id: readingId };
  const piece = (role: Piece['role'], key: string, partition: string, rest = {}): Piece[] => {
    const judged = { flag: null, marks: verdict ? verdict.marks : marks };
    const reading = { ...sent, ...judged, key, partition, index: 0, ...rest };
    return [{ type, role, topic, home, keptDays, findings, reading }];
  };

  if (storedAt) {
    const key = blockKey({ ...storedAt, device }, storedAt.row);
    return piece(verdict ? 'released' : 'withheld', key, storedAt.partition);
  }
  if (!verdict) {
    const index = Number(id.split('-').at(-1));
    return piece('rejected', id, home ?? '', { index, flag: `${reason}: ${detail}` });
  }
  const { partition } = verdict;
  const key = blockKey({ source: id, partition, device, ordinal: 0 }, 0);
  return release?.done ? [] : piece('stored', key, partition);
}
