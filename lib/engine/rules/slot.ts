/** One variable that conditions name, as it stands at a reading. */
import type { Variable } from '../../config/variables.js';
import { findingFor, isBad, type Finding } from '../../model/finding.js';
import type { Recalled, Trail } from '../../model/history.js';
import type { Reading } from '../../model/reading.js';
import { sensorKey } from '../../model/sensor.js';
import { isMissing, numberOf, type Value } from '../../model/values.js';
import { isAllowed } from '../checks/limits/range.js';
import { numberOfText } from './evaluate.js';
import { extendTrail, rateOf, recordSent, standsIn } from './recall.js';

/** How far a value can be believed. A condition is asked with the worst standing that it may use. */
export const STANDING = {
  /** Good or suspect. */
  trusted: 0,
  /** A check has called it bad. */
  doubted: 1,
  /** It is beyond the user's limits, could not be read, or its sender calls it bad. */
  broken: 2,
  /** It is missing, or its variable's `onlyWhen` is false. */
  absent: 3,
} as const;

interface Rate {
  readonly over: number;
  readonly register: number;
  value: number;
}

export class Slot {
  value: Value = null;
  /** The value as conditions take it. */
  operand = NaN;
  standing: number = STANDING.absent;
  /** Why it is not trusted. */
  reason: string | null = null;
  isIdle = false;
  /** Whether the reading itself has it. */
  isSent = false;
  readonly rates: Rate[] = [];
  readonly key: number;
  private time = NaN;

  constructor(
    readonly variable: Variable,
    readonly index: number,
    readonly register: number,
  ) {
    this.key = sensorKey(variable);
  }

  read(
    { values, inputFindings }: Reading,
    time: number,
    recalled: Recalled | undefined,
    findings: readonly Finding[],
  ): void {
    const { variable, rates } = this;
    const value = isMissing(variable, values[this.index]) ? null : values[this.index];
    const given = inputFindings && findingFor(inputFindings, variable);
    this.isSent = value !== null || !!given;
    this.time = time;
    if (given && isBad(given)) this.set(value, STANDING.broken, given.reason);
    else if (value !== null && !isAllowed(variable, value))
      this.set(value, STANDING.broken, 'range');
    else if (value !== null) {
      const finding = findingFor(findings, variable);
      if (finding && isBad(finding)) this.set(value, STANDING.doubted, finding.reason);
      else this.set(value, STANDING.trusted, null);
    } else if (recalled && standsIn(recalled, variable, time)) {
      this.set(recalled.value, recalled.standing, recalled.reason);
      this.time = recalled.time;
    } else this.set(null, STANDING.absent, null);

    for (let i = 0; i < rates.length; i++) {
      const trail = recalled && trailOf(recalled, rates[i].over);
      rates[i].value = trail ? rateOf(variable, trail, this.operand, this.time) : NaN;
    }
  }

  /** Records the value for later readings. An idle time ends the trails, since no rate spans one. */
  record(recalled: Recalled, isAlone: boolean): void {
    const { isSent, isIdle, rates, time } = this;
    if (isSent) recordSent(recalled, time, isAlone);
    recalled.wasInLast = isSent;
    if (!isSent && !isIdle) return;
    recalled.value = this.value;
    recalled.standing = this.standing;
    recalled.reason = this.reason;
    if (isIdle) {
      recalled.trails.length = 0;
      recalled.idleAt = recalled.times;
    }
    if (this.standing > STANDING.doubted || rates.length + recalled.trails.length === 0) return;
    const { trails } = recalled;
    if (trails.length !== rates.length || rates.some(({ over }, i) => trails[i].over !== over))
      recalled.trails = rates.map(({ over }) => trailOf(recalled, over) ?? newTrail(over));
    for (let i = 0; i < rates.length; i++) extendTrail(recalled.trails[i], this.operand, time);
  }

  private set(value: Value, standing: number, reason: string | null): void {
    this.value = value;
    this.standing = standing;
    this.reason = reason;
    if (typeof value !== 'string') this.operand = value === null ? NaN : Number(value);
    else if (this.variable.type === 'nominal') this.operand = numberOfText(value);
    else this.operand = numberOf(this.variable, value);
  }
}

function newTrail(over: number): Trail {
  return { over, times: [], values: [] };
}

function trailOf({ trails }: Recalled, over: number): Trail | undefined {
  return trails.find((trail) => trail.over === over);
}
