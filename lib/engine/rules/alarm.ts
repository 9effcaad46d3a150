/** The life of an alarm: its rule holds, it opens once that has lasted, and it closes once that is surely over. */
import { shortHash } from '../../hash.js';
import { ruleReason } from '../../model/finding.js';
import type { Incident } from '../../model/incident.js';
import type { Value } from '../../model/values.js';
import { holdsNumbers } from '../../config/kinds.js';
import { unitOf } from '../../model/units/recorded.js';
import { HOUR } from '../../time.js';
import { duration } from '../health/wording.js';
import type { CompiledRule } from './rulebook.js';
import type { Scope } from './scope.js';
import { STANDING, type Slot } from './slot.js';

/**
 * Without `until`, a number must stay clear for this many readings and for as long as `for`, or else
 * for `enough`. Noise around a threshold seldom does that.
 */
const CLEAR = { readings: 10, enough: HOUR };

export interface Alarm {
  readonly rule: string;
  readonly startedAt: number;
  /** Tells apart a device's alarms that start at one time, as those of one message can. */
  readonly nth: number;
  /** For how many readings it has held, and when it last did. */
  readings: number;
  lastAt: number;
  /** How many trusted readings have shown it to be over since, and when the first did. */
  clear: number;
  clearSince: number;
  /** Null until it has opened. */
  report: Report | null;
}

interface Report extends Pick<Incident, 'id' | 'openedAt' | 'severity' | 'acknowledged'> {
  readonly when: string;
  /** The name and the unit of each variable in `when`, and its value when that last held. */
  readonly variables: readonly (readonly [name: string, unit: string | null])[];
  readonly values: Value[];
  /** Why Weir cannot tell whether it still holds, such as a failed sensor. */
  doubt: string | null;
  /** It opened in imported history, so no notification has been sent. */
  isUntold: boolean;
}

/**
 * A value that a check has called bad can start an alarm, and one beyond the user's limits can carry
 * it on. Only a trusted one can end it.
 */
export function holds(scope: Scope, { when, until }: CompiledRule, hasBegun: boolean): boolean {
  const result = scope.ask(when, STANDING.doubted);
  const isTrue =
    result === 1 || (hasBegun && result !== 0 && scope.ask(when, STANDING.broken) === 1);
  return isTrue && !(until && scope.ask(until, STANDING.trusted) === 1);
}

export function newAlarm({ name: rule }: CompiledRule, now: number, nth: number): Alarm {
  return {
    rule,
    startedAt: now,
    nth,
    readings: 0,
    lastAt: now,
    clear: 0,
    clearSince: now,
    report: null,
  };
}

/** @returns Whether it has just opened. */
export function recordHolding(
  alarm: Alarm,
  rule: CompiledRule,
  now: number,
  type: string,
  device: string,
): boolean {
  alarm.readings++;
  alarm.lastAt = now;
  alarm.clear = 0;
  if (!alarm.report && now - alarm.startedAt < rule.lasting) return false;

  const opens = !alarm.report || alarm.report.isUntold;
  if (opens || alarm.report?.when !== rule.settings.when)
    alarm.report = reportOf(alarm, rule, [type, device]);
  const { report } = alarm;
  const { slots } = rule.when;
  for (let i = 0; i < slots.length; i++)
    if (slots[i].standing < STANDING.broken) report.values[i] = slots[i].value;
  report.doubt = doubtOf(rule);
  return opens;
}

/** An alarm whose rule has been changed keeps its id and its severity. */
function reportOf(
  { report, startedAt, nth, lastAt }: Alarm,
  { name, settings, when: { slots } }: CompiledRule,
  owner: string[],
): Report {
  return {
    id: report?.id ?? shortHash(JSON.stringify([...owner, { rule: name }, startedAt, nth])),
    openedAt: report?.openedAt ?? lastAt,
    severity: report?.severity ?? settings.alarm,
    acknowledged: report?.acknowledged,
    when: settings.when,
    variables: slots.map(({ variable }) => [variable.name, unitOf(variable) ?? null] as const),
    values: slots.map(() => null),
    doubt: null,
    isUntold: false,
  };
}

/** Records a reading at which the rule does not hold, or is not known to. @returns Whether the alarm is over. */
export function recordNotHolding(
  alarm: Alarm,
  scope: Scope,
  rule: CompiledRule,
  now: number,
): boolean {
  const { when, until, lasting } = rule;
  const isFalse = scope.ask(when, STANDING.trusted) === 0;
  const hasEnded = until !== null && scope.ask(until, STANDING.trusted) === 1;
  if (!alarm.report) return isFalse || hasEnded || when.slots.some(isIdle);

  const isClear = until ? hasEnded : isFalse;
  alarm.report.doubt = isClear ? null : doubtOf(rule);
  if (!isClear) return false;
  if (alarm.clear++ === 0) alarm.clearSince = now;
  // Only a number can hover at a threshold, and a state may be sent only when it changes.
  if (until || !when.slots.some(isNumber)) return true;
  const elapsed = now - alarm.clearSince;
  return elapsed >= CLEAR.enough || (alarm.clear >= CLEAR.readings && elapsed >= lasting);
}

/**
 * Null for an alarm that has not opened.
 *
 * @param doubt Takes the place of its own.
 */
export function incidentOfAlarm(
  device: string,
  { rule, startedAt, lastAt, readings, report }: Alarm,
  closedAt: number | null,
  doubt = report?.doubt,
): Incident | null {
  if (!report) return null;
  const { id, openedAt, severity, acknowledged, when, variables, values } = report;
  const held = closedAt === null ? 'has held' : 'held';
  const time = lastAt > startedAt ? `for ${duration(lastAt - startedAt)}` : 'at one reading';
  const last = variables.flatMap(([name, unit], i) =>
    values[i] === null ? [] : [name, 'at', values[i], unit ?? []].flat().join(' '),
  );
  const detail = [
    `${when} ${held} ${time}`,
    last.length > 0 ? `, last with ${last.join(' and ')}` : '',
    doubt && closedAt === null ? `. It stays open, though ${doubt}` : '',
  ].join('');
  return {
    ...{ id, device, variable: variables.length === 1 ? variables[0][0] : null, kind: 'alarm' },
    ...{ rule, severity, startedAt, openedAt, closedAt: closedAt && Math.max(closedAt, openedAt) },
    ...{ readings, detail, expected: null, ...(acknowledged && { acknowledged }) },
  };
}

const isIdle = (slot: Slot): boolean => slot.isIdle;
const isNumber = ({ variable }: Slot): boolean => holdsNumbers(variable);

function doubtOf({ name, when: { slots } }: CompiledRule): string | null {
  for (let i = 0; i < slots.length; i++) {
    const { variable, standing, reason } = slots[i];
    if (standing === STANDING.trusted || reason === ruleReason(name)) continue;
    if (slots[i].isIdle) return `${variable.name} counts only when ${variable.onlyWhen}`;
    if (standing === STANDING.absent) return `${variable.name} is missing`;
    return `the sensor of ${variable.name} may have failed, and its values are bad (${reason})`;
  }
  return null;
}
