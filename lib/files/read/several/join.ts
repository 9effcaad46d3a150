import { isReading, type Reading } from '../../../domain/reading.js';
import type { Row } from '../readings-file.js';

export interface FileRow {
  readonly path: string;
  readonly row: Row;
}

/** Joins the rows of one time in which different files have different variables of one device. */
export function joinRows(group: readonly FileRow[]): Row[] {
  const rows: Row[] = [];
  const latest = new Map<string, { index: number; path: string }>();
  for (const { path, row } of group) {
    if (!isReading(row) || row.device === null || row.time === null) {
      rows.push(row);
      continue;
    }
    const last = latest.get(row.device);
    const other = last && last.path !== path ? rows[last.index] : undefined;
    if (last && other && isReading(other) && complement(other, row)) {
      rows[last.index] = { ...joined(other, row), row: other.row };
    } else {
      latest.set(row.device, { index: rows.push(row) - 1, path });
    }
  }
  return rows;
}

function complement(a: Reading, b: Reading): boolean {
  const isSaidTwice = b.inputFindings?.some(({ variable }) =>
    a.inputFindings?.some((finding) => finding.variable === variable),
  );
  return (
    !isSaidTwice &&
    a.id === b.id &&
    a.values.every((value, i) => value === null || b.values[i] === null) &&
    Object.entries(a.tags ?? {}).every(([name, tag]) => (b.tags?.[name] ?? tag) === tag)
  );
}

function joined(a: Reading, b: Reading): Reading {
  const inputFindings = [...(a.inputFindings ?? []), ...(b.inputFindings ?? [])];
  return {
    ...a,
    values: a.values.map((value, i) => value ?? b.values[i]),
    ...(inputFindings.length > 0 && { inputFindings }),
    ...(b.tags && { tags: { ...a.tags, ...b.tags } }),
  };
}
