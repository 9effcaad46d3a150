/** Decides whether what is in the quarantine may leave it, under today's configuration and model. */
import type { Config } from '../config/config.js';
import type { Variable } from '../config/variables.js';
import { isByRule, ruleReason, TAUGHT, type Finding } from '../model/finding.js';
import type { Reading, Value, Verdict } from '../model/reading.js';
import { unitIn, unitOf } from '../model/units/recorded.js';
import { graded } from '../engine/gate/enforcement.js';
import type { Gate } from '../engine/gate/index.js';
import type { ReleasedValue } from '../model/annotation.js';
import { FLAGGED, type Resolved } from '../model/resolve.js';
import { markOn, valueIn, type RowFinding } from '../model/row.js';
import { Problem } from '../ingest/payloads/problem.js';
import { valueReader } from '../ingest/payloads/values/values.js';
import type { UnitConverter } from '../model/units/converter.js';
import { findingOf } from './entries.js';

/**
 * The reasons that can be judged again from a reading alone. Any other rests on the device's
 * history at the time, or on somebody's word, and stands until the operator forces the release.
 */
const JUDGED_ALONE = new Set(['range', 'required', 'outlier']);

/** The reasons that come from a rule, a word or a model, and not from what the gate has learned. */
const UNLEARNED = new Set(['flatline', 'sender', FLAGGED, TAUGHT]);

/** Why an entry stays in the quarantine, in words. */
export class Stays {
  constructor(readonly detail: string) {}
}

export interface Judge {
  readonly config: Config;
  readonly gate?: Gate;
  readonly converter: UnitConverter;
  readonly force: boolean;
  readonly relabel: boolean;
}

/** One value, as today's configuration reads it. */
interface Cell extends Pick<ReleasedValue, 'value' | 'unit'> {
  readonly today: Value;
  /** An earlier finding that today's gate cannot overturn. */
  readonly standing?: Finding;
}

/**
 * What a release is to say of a row's values.
 *
 * @param resolved In the units that it was stored in.
 * @param name The withheld value's variable, or null for a rejected reading.
 */
export function judgeAgain(
  resolved: Resolved,
  name: string | null,
  judge: Judge,
): ReleasedValue[] | Stays {
  const { variables } = judge.config;
  const { key, device, time, id, tags, home } = resolved.row;
  const chosen = variables.filter((variable) => variable.name === (name ?? variable.name));
  if (chosen.length === 0) return new Stays(`${name} is no longer one of the variables`);
  const cells = new Map<string, Cell>();
  for (const variable of chosen) {
    const cell = cellOf(resolved, variable, judge);
    if (cell instanceof Stays) return cell;
    cells.set(variable.name, cell);
  }
  const inputFindings = [...cells.values()].flatMap(({ standing }) => standing ?? []);
  const values = variables.map((variable) => cells.get(variable.name)?.today ?? null);
  const verdict = verdictOn({ device, time, id, tags, values, inputFindings }, home, judge);
  if (verdict instanceof Stays) return verdict;

  const findings = (verdict.findings ?? []).filter(({ variable }) => cells.has(variable));
  const bad = name === null ? undefined : findings.find(({ quality }) => quality === 'bad');
  if (bad?.reason === 'unreadable')
    return new Stays(`${bad.detail}, so there is no value to store`);
  if (bad) return new Stays(bad.detail);
  if (name === null && verdict.verdict !== 'accepted') return new Stays(verdict.detail);
  // Rows of format 1 have no findings, so only the reading's reason shows a flatline.
  const { objection } = resolved;
  const wasFlat = objection?.reason === 'flatline' && resolved.marks.length === 0;
  if (wasFlat && !judge.force && variables.some(({ flatline }) => flatline !== undefined))
    return new Stays(objection.detail);

  const released = [...cells].flatMap(([variable, { value, unit }]): ReleasedValue | [] => {
    const finding = findings.find((other) => other.variable === variable);
    const mark = finding && { quality: finding.quality, reason: finding.reason };
    const wasMarked = markOn(resolved.marks, variable) !== undefined;
    return wasMarked || mark || unit !== undefined ? { key, variable, mark, value, unit } : [];
  });
  return released.length > 0 ? released : [{ key, variable: null }];
}

/** Force says that the values were real, so it leaves no mark on any that can be read. */
export function verdictOn(
  reading: Reading,
  home: string | null,
  { gate, force }: Judge,
): Verdict | Stays {
  if (!gate) return new Stays('the warm-up has not ended, so nothing can be judged yet');
  const verdict = gate.judge(reading, home, null);
  if (!force) return verdict;
  const findings = verdict.findings.filter(({ reason }) => reason === 'unreadable');
  const [partition, score] = [gate.route(reading, home), verdict.score];
  return { verdict: 'accepted', partition, score, reason: null, detail: null, findings };
}

function cellOf(
  resolved: Resolved,
  variable: Variable,
  { config, converter, relabel }: Judge,
): Cell | Stays {
  const { name } = variable;
  const mark = markOn(resolved.marks, name);
  if (mark?.reason === 'unreadable') {
    const value = reread(variable, mark);
    if (value === undefined) return { today: null, standing: findingOf(mark, mark.sent ?? null) };
    const unit = typeof value === 'number' ? (unitOf(variable) ?? null) : undefined;
    return { today: value, value, unit };
  }
  const [raw, stored] = [valueIn(resolved.raw, name), unitIn(resolved, name)];
  const standing = mark && stillStanding(config, variable, findingOf(mark, raw));
  if (typeof raw !== 'number') return { today: raw, standing };
  if (relabel)
    return { today: raw, standing, unit: converter.meant(name, unitOf(variable)) ?? null };
  const today = converter.number(name, stored, raw);
  if (today !== undefined) return { today, standing };
  const [from, to] = [stored, unitOf(variable)].map((unit) => converter.meant(name, unit));
  return new Stays(
    `${name} is in ${from}, which cannot be converted to ${to}. If it never was, release it with --relabel`,
  );
}

/** Undefined if it still cannot be read, or if what was kept is not the text that was sent. */
function reread(variable: Variable, { sent }: RowFinding): Value | undefined {
  const isCutOrNested = typeof sent !== 'string' || /^[[{]|…$/.test(sent);
  const read = isCutOrNested ? undefined : valueReader(variable)(sent);
  return read instanceof Problem ? undefined : read;
}

/** An earlier finding, if today's gate cannot overturn it and the configuration has not. */
function stillStanding(
  { rules }: Config,
  variable: Variable,
  finding: Finding,
): Finding | undefined {
  const { reason, quality } = finding;
  if (isByRule(finding)) {
    const [, rule] = Object.entries(rules).find(([name]) => ruleReason(name) === reason) ?? [];
    return rule?.[quality]?.includes(variable.name) ? finding : undefined;
  }
  if (JUDGED_ALONE.has(reason) || (reason === 'flatline' && variable.flatline === undefined))
    return undefined;
  return UNLEARNED.has(reason) ? finding : graded(variable, finding);
}
