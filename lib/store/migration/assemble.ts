/** Puts the pieces of one reading together as a row. */
import { plainMark, type Mark } from '../../model/mark.js';
import { unitIn, withUnit } from '../../model/units/recorded.js';
import { markOn, valueIn, type Row, type RowFinding } from '../../model/row.js';
import { rowKey } from '../rows.js';
import { blockKey } from '../../formats/blocks.js';
import { ROLES, type Piece } from './pieces.js';

/** @param unsorted All of one key. */
export function rowsOf(unsorted: readonly Piece[]): Row[] {
  const pieces = unsorted.toSorted((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  const [first] = pieces;
  if (first.role === 'stored' || first.role === 'rejected') return [assemble(first, pieces)];
  // The rest of the reading has expired, or is a dead letter. A value that is still kept gets a row of its own.
  return pieces
    .filter(({ role }) => role !== 'released')
    .map((piece) => {
      const key = `${piece.reading.key}.${Object.keys(piece.reading.values)[0]}`;
      return assemble({ ...piece, reading: { ...piece.reading, key } }, [piece]);
    });
}

function assemble({ role, reading }: Piece, pieces: readonly Piece[]): Row {
  const { key, flag, marks = [], ...sent } = reading;
  let { values, units } = reading;
  const findings: RowFinding[] = [];
  for (const mark of marks) {
    const { variable } = mark;
    const source = mark.withheld && role === 'stored' ? sourceOfValue(pieces, variable) : undefined;
    if (source) {
      values = { ...values, [variable]: valueIn(source.reading.values, variable) };
      units = withUnit({ units }, variable, unitIn(source.reading, variable));
    }
    const standing = source ? markOn(source.reading.marks, variable) : mark;
    if (standing) findings.push(explained(standing, pieces));
  }

  const [reason, ...words] = flag?.split(': ') ?? [];
  const rejects = role === 'rejected';
  const keptDays = longest(pieces.filter((piece) => piece.role !== 'released'));
  const { topic = '', home = null } = pieces.find((piece) => piece.topic !== undefined) ?? {};
  const row = {
    ...sent,
    topic,
    home,
    values,
    units,
    keptDays,
    findings: findings.length > 0 ? findings : undefined,
    objection: flag
      ? { reason, detail: words.join(': '), rejects, keptDays: rejects ? keptDays : undefined }
      : undefined,
  };
  return { ...row, key: contentKey(row, key), knownAs: key };
}

/** Any piece that has the value released, or else the quarantine's. */
function sourceOfValue(pieces: readonly Piece[], variable: string): Piece | undefined {
  return pieces.find(
    (piece) =>
      Object.hasOwn(piece.reading.values, variable) &&
      (piece.role === 'withheld' || !markOn(piece.reading.marks, variable)?.withheld),
  );
}

function explained(mark: Mark, pieces: readonly Piece[]): RowFinding {
  const { expected, detail, value } =
    pieces
      .flatMap(({ findings = [] }) => findings)
      .find(({ variable, reason }) => variable === mark.variable && reason === mark.reason) ?? {};
  const sent = mark.reason === 'unreadable' ? value : undefined;
  return { ...plainMark(mark), expected, detail, sent };
}

/** Nothing may expire sooner than any of its pieces would have. */
function longest(pieces: readonly Piece[]): number | undefined {
  const days = Math.max(...pieces.map(({ keptDays = Infinity }) => keptDays));
  return days < Infinity ? days : undefined;
}

/** The key that a gate would give the reading today, so that a copy of it is recognised. */
function contentKey(row: Omit<Row, 'key'>, known: string): string {
  const { device, id, time, receivedAt, partition, values, findings = [] } = row;
  if (id === undefined && (device === null || time === receivedAt)) {
    const [source] = known.split('.');
    const isFirst = known === blockKey({ source, partition, device, ordinal: 0 }, 0);
    return rowKey({ ...row, id: isFirst ? `${source}-0` : known });
  }
  const given = findings
    .filter(({ reason }) => reason === 'unreadable' || reason === 'sender')
    .map((finding) => ({ ...finding, value: finding.sent ?? valueIn(values, finding.variable) }));
  return rowKey(row, given);
}
