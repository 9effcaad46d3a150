/**
 * From findings to what is stored: the meaning of `gate.enforce`, and of a variable's `enforce` and
 * `strict`. They come last, so a reading is decoded and checked alike under all of them.
 */
import type { GateSettings } from '../../config/gate.js';
import type { Scoring } from '../ams/scoring/scorer.js';
import { NO_REVISIONS } from '../checks/hindsight.js';
import type { Inspection } from '../checks/inspector.js';
import type { Variable } from '../../config/variables.js';
import { findingFor, isBad, isDeparture, type Finding } from '../../model/finding.js';
import type { Refused, Value } from '../../model/reading.js';
import { isMissing } from '../../model/values.js';
import type { Revision } from '../../model/revision.js';
import type { Assessment } from './assessment.js';

/** A detail names this many variables at most. */
const MOST_NAMED = 3;

type Objection = Pick<Refused, 'reason' | 'detail'>;

const EMPTY: Objection = { reason: 'empty', detail: 'every variable is missing' };

/**
 * A reading's findings: those of the checks, and for an outlier those of the score, on the variables
 * that the checks passed.
 */
export function combineFindings(
  variables: readonly Variable[],
  { findings, observations }: Inspection,
  unusual: readonly Finding[] | null,
): readonly Finding[] {
  if (findings.length === 0) return unusual ?? findings;
  const checked = findings.map((finding): Finding => {
    const i = variables.findIndex(({ name }) => name === finding.variable);
    // Only learned findings are graded, and a value that broke a limit or a rule has no observation.
    return observations[i] ? graded(variables[i], finding) : finding;
  });
  const others = unusual?.filter(({ variable }) => !findingFor(findings, { name: variable }));
  return [...checked, ...(others ?? [])];
}

/** What a reading shows about its device's earlier values, under the same settings. */
export function revisionsOf(
  { observeOnly }: GateSettings,
  { reading: { device }, inspector: { variables }, inspection: { revisions } }: Assessment,
): readonly Revision[] {
  if (revisions.length === 0 || device === null) return NO_REVISIONS;
  return revisions.map(({ finding, ...revision }) => {
    const variable = variables.find(({ name }) => name === revision.variable) as Variable;
    return {
      ...revision,
      device,
      finding: finding && graded(variable, finding),
      ...(observeOnly && { observeOnly }),
    };
  });
}

/** A learned check's finding, with the quality that its variable's settings give it. */
export function graded<F extends Pick<Finding, 'quality' | 'reason'>>(
  { enforce, strict }: Variable,
  finding: F,
): F {
  if (enforce === false) return { ...finding, quality: 'suspect' };
  return isDeparture(finding) ? { ...finding, quality: strict ? 'bad' : 'suspect' } : finding;
}

/** The values with null for each whose finding `isLeftOut`. It is `values` itself if there is none. */
export function without(
  isLeftOut: (finding: Finding) => boolean,
  variables: readonly Variable[],
  values: readonly Value[],
  findings: readonly Finding[],
): readonly Value[] {
  if (!findings.some(isLeftOut)) return values;
  return variables.map((variable, i) => {
    const finding = findingFor(findings, variable);
    return finding && isLeftOut(finding) ? null : values[i];
  });
}

/** The values with null for each whose `onlyWhen` is false. It is `values` itself if there is none. */
export function withoutIdle(
  values: readonly Value[],
  { marking: { idle } }: Inspection,
): readonly Value[] {
  return idle.length === 0 ? values : values.map((value, i) => (idle.includes(i) ? null : value));
}

/**
 * The values that a verdict's score is about. A reading that is judged whole is scored with its
 * spikes in it, so that the score ranks readings as the paper's does. One with an invalid value needs no score.
 */
export function keptValues(
  gate: GateSettings,
  variables: readonly Variable[],
  values: readonly Value[],
  findings: readonly Finding[],
  { hasInvalidValue }: Inspection,
): readonly Value[] {
  if (gate.enforce === 'value') return without(isBad, variables, values, findings);
  return hasInvalidValue ? values.map(() => null) : values;
}

/** Why a reading is to be rejected whole, or null if it is not. */
export function objectionTo(
  gate: GateSettings,
  { reading: { values }, inspector: { variables }, findings, kept: { scored } }: Assessment,
): Objection | null {
  if (findings.length === 0 && scored) return null;
  return gate.enforce === 'reading' && findings.length > 0
    ? anyFinding(variables, findings, scored)
    : lacking(variables, values, findings);
}

/** Under `enforce: reading`, any finding rejects it, except a suspect one on a variable that is not enforced. */
function anyFinding(
  variables: readonly Variable[],
  findings: readonly Finding[],
  scored: Scoring['scored'],
): Objection | null {
  const enforced = findings.filter(
    (finding) =>
      isBad(finding) || !variables.some((v) => v.name === finding.variable && v.enforce === false),
  );
  if (enforced.length === 0) return null;
  if (!scored) return enforced.find(isBad) ?? enforced[0];
  const worstFirst = [...enforced.filter(isBad), ...enforced.filter((finding) => !isBad(finding))];
  return {
    reason: scored.outlier ? 'outlier' : worstFirst[0].reason,
    detail: detailOf(worstFirst),
  };
}

/** Otherwise it is rejected only if a required value is bad, or it has no values. */
function lacking(
  variables: readonly Variable[],
  values: readonly Value[],
  findings: readonly Finding[],
): Objection | null {
  for (const variable of variables) {
    const finding = variable.required && findingFor(findings, variable);
    if (finding && isBad(finding)) return finding;
  }
  // An unreadable value is null too, but its reading is stored, so that it counts as a withheld value.
  const isEmpty = variables.every((variable, i) => isMissing(variable, values[i]));
  return isEmpty && !findings.some(isBad) ? EMPTY : null;
}

function detailOf(findings: readonly Finding[]): string {
  const named = findings.slice(0, MOST_NAMED).map(({ detail }) => detail);
  if (findings.length > MOST_NAMED) named.push(`and ${findings.length - MOST_NAMED} more`);
  return named.join('; ');
}
