/** Releases what a real change of level made the gate mark, and leaves the sensor's glitches and faults as they are. */
import type { Stack } from '../../store/stack.js';
import { commonest, groupBy } from '../../collections.js';
import type { IncidentKind } from '../../model/incident.js';
import { reasonsOf } from '../../engine/health/index.js';
import { median } from '../../maths/numbers.js';
import type { Signature } from '../../model/annotation.js';
import { findingsOn, type Resolved } from '../../model/resolve.js';
import { markOn, valueIn } from '../../model/row.js';
import { STUCK } from '../../engine/parameters/checks.js';
import { between } from '../../store/lake/filter.js';
import { NEWEST_FIRST, scan } from '../../store/lake/scan.js';
import type { LakeView } from '../../store/lake/view.js';
import { appendEdit } from '../edits.js';

/** The reasons that the gate gives for the values of a sensor that has moved. */
const MOVED = ['shifted', 'drifting', 'device-fault', 'outlier'];

/** Those that it gives for the first values after a jump, but also for a glitch or a sentinel. */
const WILD = ['spike', 'implausible'];

/** A value's level is the median of this many marked values on each side of it, and itself. */
const NEIGHBOURS = 10;

/** A value within this many of their median deviations from that level is no glitch. For normal noise that is nearly 7 standard deviations. */
const SCATTER = 10;

/** Values with those reasons are a new level if this many come in a row, and scatter by less than this share of the jump. */
const WILD_LEVEL = { values: 3, scatter: 0.1 };

/** An edit must fit a table's item, so it names at most this many values of each sort. */
const MOST_NAMED = 5000;

interface Marked {
  readonly key: string;
  readonly reason: string;
  /** NaN for anything but a number. */
  readonly value: number;
  /** The same for marked values that have no good one between them. */
  readonly run: number;
  /** False if an edit has taken the gate's finding back, or put a person's word in its place. */
  readonly stands: boolean;
}

export interface Vouching extends Signature {
  readonly device: string;
  readonly variable: string;
  /** The readings in which it had moved. */
  readonly rows: AsyncIterable<Resolved>;
  /** The time of a later reading, which the gate has judged and the store may not have yet. */
  readonly judgedThrough?: number;
  /** The incident that was real, if it is one. */
  readonly incident?: { readonly id: string; readonly kind: IncidentKind };
}

/** Makes one edit, if there is anything to release. @returns How many values it cleared. */
export async function vouch(stack: Stack, lake: LakeView, vouching: Vouching): Promise<number> {
  const { device, variable, rows, judgedThrough, incident, author, note } = vouching;
  const marked: Marked[] = [];
  let [from, last, run] = [Infinity, judgedThrough ?? -Infinity, 0];
  // This goes by the findings on arrival. Otherwise a second attempt would take the glitches that the first left for a level.
  for await (const { row, raw, marks } of rows) {
    const [mark, value] = [markOn(findingsOn(row, lake.edits), variable), valueIn(raw, variable)];
    if (!mark && value !== null) run++;
    if (!mark) continue;
    [from, last] = [Math.min(from, row.time), Math.max(last, row.time)];
    const number = typeof value === 'number' ? value : NaN;
    const stands = markOn(marks, variable)?.reason === mark.reason;
    marked.push({ key: row.key, reason: mark.reason, value: number, run, stands });
  }
  const reasons = [...new Set([...MOVED, ...(incident ? ownReasons(incident.kind, marked) : [])])];
  const candidates = marked.filter(({ reason }) => [...reasons, ...WILD].includes(reason));
  if (candidates.length === 0) return 0;

  const before = await levelBefore(lake, device, variable, from);
  const real = new Set(
    candidates.filter((candidate, i) => {
      const around = candidates.slice(Math.max(i - NEIGHBOURS, 0), i + NEIGHBOURS + 1);
      const sameRun = around.filter((other) => other.run === candidate.run);
      const mayBeReal = reasons.includes(candidate.reason) || isLevel(sameRun, before);
      return mayBeReal && !isGlitch(candidate, around, before);
    }),
  );
  for (const candidate of chanceRepeats(marked, [...real])) real.add(candidate);
  const standing = marked.filter(({ stands }) => stands);
  const cleared = standing.filter((candidate) => real.has(candidate)).length;
  if (cleared === 0) return 0;

  // The edit goes by reason, so it also covers rows that are not stored yet. It lists the glitches that it spares, and the real values that have another reason.
  const keysOf = (isReal: boolean): string[] =>
    standing
      .filter(
        (candidate) =>
          real.has(candidate) === isReal && reasons.includes(candidate.reason) !== isReal,
      )
      .slice(0, MOST_NAMED)
      .map(({ key }) => key);
  await appendEdit(stack, {
    ...{ kind: 'release', reasons, spared: keysOf(false), payloads: [] },
    values: keysOf(true).map((key) => ({ key, variable })),
    ...{ device, variable, from, to: last + 1, author, note, incident: incident?.id },
  });
  return cleared;
}

/** The gate takes the very first repeat of a jump's value for stuck. If the jump was real, a few repeats are chance. */
function chanceRepeats(marked: readonly Marked[], real: readonly Marked[]): Marked[] {
  const sameAs = ({ run, value }: Marked): string => `${run} ${value}`;
  const stuck = groupBy(
    marked.filter(({ reason }) => reason === 'stuck'),
    sameAs,
  );
  return real
    .filter(({ reason }) => reason === 'spike')
    .map((jump) => stuck.get(sameAs(jump)) ?? [])
    .flatMap((repeats) => (repeats.length < STUCK.leastReadings ? repeats : []));
}

/** The latest readings, for as long as the gate marked each value of the variable. */
export async function* latestRun(
  view: LakeView,
  device: string,
  variable: string,
): AsyncGenerator<Resolved> {
  for await (const resolved of scan(view, { device, of: 'all' }, NEWEST_FIRST)) {
    if (markOn(resolved.row.findings, variable)) yield resolved;
    else if (valueIn(resolved.raw, variable) !== null) return;
  }
}

/** A limit, an absurd value and a sender's word all open a `range` incident. It is about the commonest of them. */
function ownReasons(kind: IncidentKind, marked: readonly Marked[]): string[] {
  const reasons = reasonsOf(kind);
  if (kind !== 'range') return reasons;
  const main = commonest(
    marked.map(({ reason }) => reason).filter((reason) => reasons.includes(reason)),
  );
  return main === undefined ? [] : [main];
}

/** The last good number before a time, or 0 if there is none. */
async function levelBefore(
  view: LakeView,
  device: string,
  variable: string,
  time: number,
): Promise<number> {
  const filter = between('time', undefined, time);
  for await (const { raw, marks } of scan(view, { device, filter }, NEWEST_FIRST)) {
    const value = valueIn(raw, variable);
    if (value !== null && !markOn(marks, variable)) return typeof value === 'number' ? value : 0;
  }
  return 0;
}

/** Whether a value is further from its level than the sensor has moved, and than its neighbours scatter. */
function isGlitch({ value }: Marked, around: readonly Marked[], before: number): boolean {
  const { level, scatter } = levelOf(around);
  return Math.abs(value - level) > Math.max(Math.abs(level - before), SCATTER * scatter);
}

/** Whether the gate took these values for a level, or they keep to one. A sentinel never varies. */
function isLevel(run: readonly Marked[], before: number): boolean {
  if (run.length < WILD_LEVEL.values || run.every(({ value }) => value === run[0].value))
    return false;
  const { level, scatter } = levelOf(run);
  const isTight = scatter <= WILD_LEVEL.scatter * Math.abs(level - before);
  return isTight || run.some(({ reason }) => reason === 'shifted');
}

/** Their median, and their median distance from it. */
function levelOf(marked: readonly Marked[]): { level: number; scatter: number } {
  const level = median(marked.map(({ value }) => value));
  return { level, scatter: median(marked.map(({ value }) => Math.abs(value - level))) };
}
