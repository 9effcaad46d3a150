import type { Variable } from '../config/variables.js';
import { NO_FINDINGS, type Finding } from '../domain/finding.js';
import type { DeviceHistory } from '../domain/history.js';
import type { Reading, Value } from '../domain/reading.js';
import { isMissing } from '../domain/values.js';
import type { Check } from './check.js';
import { flatLine } from './flat-line.js';
import { range } from './range.js';
import { required } from './required.js';

/** Every check. A value gets the finding of the first one that objects to it. */
const CHECKS: readonly Check[] = [required, range, flatLine];

/** Runs the checks over each value of a reading. */
export class Checks {
  /** For each variable, the checks that apply to it. */
  private readonly applicable: readonly (readonly Check[])[];

  constructor(private readonly variables: readonly Variable[]) {
    this.applicable = variables.map((variable) => CHECKS.filter((c) => c.appliesTo(variable)));
  }

  /** At most one finding for each variable, in their order. Changes nothing. */
  inspect({ values, inputFindings }: Reading, history: DeviceHistory | null): readonly Finding[] {
    let findings = NO_FINDINGS;
    for (let i = 0; i < this.variables.length; i++) {
      const variable = this.variables[i];
      const value = isMissing(variable, values[i]) ? null : values[i];
      const given = inputFindings?.find((finding) => finding.variable === variable.name);
      if (given) {
        findings = [...findings, given];
        continue;
      }
      for (const check of this.applicable[i]) {
        const finding = check.inspect(variable, value, history);
        if (!finding) continue;
        findings = [...findings, finding];
        break;
      }
    }
    return findings;
  }

  /** Records a reading in its device's history, whatever its verdict was. */
  update(values: readonly Value[], history: DeviceHistory): void {
    for (let i = 0; i < this.variables.length; i++) {
      const variable = this.variables[i];
      for (const check of this.applicable[i]) {
        check.update?.(variable, isMissing(variable, values[i]) ? null : values[i], history);
      }
    }
  }
}
