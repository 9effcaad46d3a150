import type { Outcome } from '../lib/tally/tally.js';
import { count, table } from './terminal.js';

/** The counts of a run, then each partition's size and each variable's mean ± spread in it. */
export function formatOutcome(outcome: Outcome): string {
  const { rows, accepted, rejected, invalid, flagged, reasons } = outcome;
  const share = (part: number): string =>
    `${count(part)} (${((100 * part) / (rows || 1)).toFixed(1)}%)`;
  const lines = [
    `${count(rows)} readings: ${share(accepted)} accepted, ${share(rejected)} rejected, ${count(invalid)} invalid`,
  ];
  if (flagged > 0) lines.push(`Observe-only mode flagged ${share(flagged)} and stored them.`);
  const why = Object.entries(reasons).map(([reason, n]) => `${reason} ${count(n)}`);
  if (why.length > 0) lines.push(`Reasons: ${why.join(', ')}`);
  return [...lines, '', partitionTable(outcome)].join('\n');
}

/** Whichever of partitions and variables is the longer list runs down the page. */
function partitionTable({ partitions, variables }: Outcome): string {
  const numeric = variables.filter(({ type }) => type === 'numeric');
  const header = [
    'partition',
    'count',
    ...numeric.map(({ name, unit }) => (unit ? `${name} (${unit})` : name)),
  ];
  const rows = partitions.map((partition) => [
    partition.name,
    partition.count,
    ...numeric.map(({ name }) => meanAndSpread(partition.mean[name], partition.std[name])),
  ]);
  if (numeric.length <= partitions.length) return table(header, rows);
  const [names, ...columns] = header.map((label, i) => [
    label,
    ...rows.map((row) => (typeof row[i] === 'number' ? count(row[i]) : row[i])),
  ]);
  return table(names, columns);
}

function meanAndSpread(mean: number | null, std: number | null): string {
  if (mean === null || std === null) return '-';
  return `${Number(mean.toPrecision(4))} ± ${Number(std.toPrecision(3))}`;
}
