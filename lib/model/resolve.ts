/** From a row and the annotations to the clean values. Every reader of readings goes through `resolve`. */
import { groupBy } from '../collections.js';
import { unitIn, withUnit, type WithUnits } from './units/recorded.js';
import type { Value } from './values.js';
import { TAUGHT, type Label } from './finding.js';
import { countUpTo, finite, significant } from '../maths/numbers.js';
import { convert } from './units/convert.js';
import { DAY } from '../time.js';
import { overlaps, type AnnotationOf, type ReleasedValue } from './annotation.js';
import { calibrated } from './edit-record.js';
import type { Edits } from './edits.js';
import { markOn, valueIn, type Objection, type Row, type RowFinding, type Values } from './row.js';

/** The reason of a mark that a person gave. */
export const FLAGGED = 'flagged';

/** A row as it now stands. */
export interface Resolved extends WithUnits {
  readonly row: Row;
  /** Corrected, and null where a value is withheld or the reading is rejected. */
  readonly values: Values;
  /** Neither corrected nor withheld. */
  readonly raw: Values;
  /** What is still held against single values, and against the whole. */
  readonly marks: readonly RowFinding[];
  readonly objection?: Objection;
  /** The variables whose values a correction has changed. */
  readonly corrected: readonly string[];
}

const NONE: readonly never[] = [];

/** Edits apply in the order in which they were made, so a person's word outranks a check's. */
export function resolve(row: Row, edits: Edits): Resolved {
  const { values, units, objection } = row;
  let state: Resolved = {
    row,
    values,
    raw: values,
    units,
    marks: findingsOn(row, edits),
    objection,
    corrected: NONE,
  };
  const covering = edits.of(row.device).filter((edit) => overlaps(edit, row.time));
  for (const edit of covering) {
    if (edit.kind === 'flag') state = flagged(state, edit);
    if (edit.kind === 'release') state = released(state, edit);
  }
  // A release can change a value's unit, so corrections wait for all of those.
  for (const edit of covering) if (edit.kind === 'correct') state = corrected(state, edit);
  return withholding(state);
}

/** What the checks and the models hold against a row's values, whatever people have said. */
export function findingsOn(row: Row, edits: Edits): readonly RowFinding[] {
  let { findings = NONE } = withHindsight(row, edits);
  for (const { sensors } of row.objection ? NONE : edits.appliedTo(row.device)) {
    for (const { variable, firsts, lasts, details } of sensors) {
      const run = countUpTo(firsts, row.time) - 1;
      const held = markOn(findings, variable);
      const isInRun = run >= 0 && row.time <= lasts[run];
      if (!isInRun || held?.quality === 'bad' || valueIn(row.values, variable) === null) continue;
      const taught = { variable, reason: TAUGHT, detail: details[run], withheld: true };
      findings = [...findings.filter((other) => other !== held), { ...taught, quality: 'bad' }];
    }
  }
  return findings;
}

/** What people have said of a value: bad if they flagged it so, and good if they passed or released it as it is. */
export function labelOf(row: Row, edits: Edits, variable: string): Label {
  const covering = edits
    .of(row.device)
    .filter((edit) => overlaps(edit, row.time) && variable === (edit.variable ?? variable));
  if (covering.length === 0) return null;
  const mark = markOn(resolve(row, edits).marks, variable);
  if (mark) return mark.reason === FLAGGED && mark.quality === 'bad' ? 'bad' : null;
  if (covering.some(({ kind }) => kind === 'correct')) return null;
  return covering.some(({ kind }) => kind === 'flag') || markOn(findingsOn(row, edits), variable)
    ? 'good'
    : null;
}

/** The row as the gate would have written it, had it known what followed. */
export function withHindsight(row: Row, edits: Edits): Row {
  let { findings } = row;
  for (const hindsight of edits.hindsightOf(row.device)) {
    const { variable, replaces, finding, observeOnly } = hindsight;
    if (!overlaps(hindsight, row.time) || row.objection || valueIn(row.values, variable) === null)
      continue;
    const held = markOn(findings, variable);
    if (!replaces.includes(held?.reason ?? null)) continue;
    const others = findings?.filter((other) => other !== held) ?? [];
    findings = finding
      ? [...others, { ...finding, variable, withheld: finding.quality === 'bad' && !observeOnly }]
      : others;
  }
  return findings === row.findings
    ? row
    : { ...row, findings: findings?.length ? findings : undefined };
}

export function isRejected({ objection }: Pick<Resolved, 'objection'>): boolean {
  return objection?.rejects ?? false;
}

/** Whether the quarantine lists the reading, or any of its values. */
export function isQuarantined(resolved: Resolved): boolean {
  return isRejected(resolved) || resolved.marks.some(({ withheld }) => withheld);
}

/** When the retention period ends. Infinity if there is none. */
export function expiryOf({ row, objection }: Resolved): number {
  const days = objection?.rejects ? objection.keptDays : row.keptDays;
  return row.receivedAt + (days ?? Infinity) * DAY;
}

function flagged(
  state: Resolved,
  { variable, quality, note, exceptBad }: AnnotationOf<'flag'>,
): Resolved {
  if (exceptBad && isRejected(state)) return state;
  const variables = variable === null ? Object.keys(state.raw) : [variable];
  const present = variables.filter(
    (name) =>
      valueIn(state.raw, name) !== null &&
      !(exceptBad && markOn(state.marks, name)?.quality === 'bad'),
  );
  const mark = quality === 'good' ? undefined : { quality, reason: FLAGGED, detail: note };
  const after = present.reduce((partly, name) => withMark(partly, name, mark), state);
  return present.length > 0 && quality !== 'bad' ? accepted(after) : after;
}

function released(state: Resolved, release: AnnotationOf<'release'>): Resolved {
  const lifted = state.marks.filter(
    ({ variable, reason }) =>
      variable === (release.variable ?? variable) &&
      release.reasons.includes(reason) &&
      !release.spared?.includes(state.row.key),
  );
  const values = [...lifted.map(({ variable }) => ({ variable })), ...valuesOf(release, state.row)];
  return values.length > 0 ? accepted(values.reduce(withReleased, state)) : state;
}

/** A release can name thousands of values, so each is indexed once. */
const indexes = new WeakMap<readonly ReleasedValue[], Map<string, ReleasedValue[]>>();

function valuesOf({ values }: AnnotationOf<'release'>, { key }: Row): readonly ReleasedValue[] {
  const index = indexes.get(values) ?? groupBy(values, (value) => value.key);
  indexes.set(values, index);
  return index.get(key) ?? NONE;
}

function withReleased(
  state: Resolved,
  { variable, mark, value, unit }: Omit<ReleasedValue, 'key'>,
): Resolved {
  if (variable === null) return state;
  const raw = value === undefined ? state.raw : { ...state.raw, [variable]: value };
  const units = unit === undefined ? state.units : withUnit(state, variable, unit ?? undefined);
  return withMark({ ...state, raw, values: raw, units }, variable, mark);
}

/** A rejected reading is accepted once a person vouches for any of it. Its other findings still stand. */
function accepted(state: Resolved): Resolved {
  return { ...state, objection: undefined };
}

/** A mark that stays for the same reason keeps its explanation. */
function withMark(
  state: Resolved,
  variable: string,
  mark: Pick<RowFinding, 'quality' | 'reason' | 'detail'> | undefined,
): Resolved {
  const marks = state.marks.filter((held) => held.variable !== variable);
  if (!mark) return { ...state, marks };
  const same = state.marks.find(
    (held) => held.variable === variable && held.reason === mark.reason,
  );
  return {
    ...state,
    marks: [...marks, { ...same, ...mark, variable, withheld: mark.quality === 'bad' }],
  };
}

function corrected(state: Resolved, correction: AnnotationOf<'correct'>): Resolved {
  const { variable, unit, wraps } = correction;
  const value = variable === null ? null : valueIn(state.values, variable);
  if (variable === null || typeof value !== 'number') return state;

  const stored = unitIn(state, variable);
  const inUnit = converted(value, stored, unit);
  if (inUnit === undefined) return state;
  const exact = finite(calibrated(inUnit, state.row.time, correction));
  const result = converted(wraps ? ((exact % 360) + 360) % 360 : exact, unit, stored) ?? value;
  return {
    ...state,
    // Rounding takes off the arithmetic's noise, so that 20.1 + 0.2 is 20.3.
    values: { ...state.values, [variable]: significant(finite(result), 14) },
    corrected: [...new Set([...state.corrected, variable])],
  };
}

function converted(value: number, from?: string, to?: string): number | undefined {
  return from === undefined || to === undefined ? value : convert(value, from, to);
}

function withholding(state: Resolved): Resolved {
  if (!isQuarantined(state)) return state;
  const isWithheld = (name: string): boolean =>
    isRejected(state) || (markOn(state.marks, name)?.withheld ?? false);
  const values = Object.entries(state.values).map(([name, value]): [string, Value] => [
    name,
    isWithheld(name) ? null : value,
  ]);
  const corrected = state.corrected.filter((name) => !isWithheld(name));
  return { ...state, values: Object.fromEntries(values), corrected };
}
