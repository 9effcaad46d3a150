import type { Variable } from '../config/variables.js';
import type { Value } from '../domain/reading.js';
import type { DeviceHistory } from '../domain/history.js';
import { isMissing } from '../ams/model/point.js';
import { quantity } from '../domain/wording.js';

export interface Objection {
  readonly reason: 'empty' | 'required' | 'range' | 'flatline' | 'outlier';
  readonly detail: string;
}

/** The rules that the user set, which hold whatever the statistics say. */
export function check(
  variables: readonly Variable[],
  values: readonly Value[],
  history: DeviceHistory | null,
): Objection | null {
  let objection: Objection | null = null;
  let empty = true;
  for (let i = 0; i < variables.length; i++) {
    const variable = variables[i];
    const value = values[i];
    if (isMissing(variable, value)) {
      if (!variable.required) continue;
      objection ??= { reason: 'required', detail: `${variable.name} is missing, and is required` };
      continue;
    }
    empty = false;
    // Every run is counted, even once there is an objection.
    const flat = history && variable.flatline ? checkRun(variable, value, history) : null;
    objection ??= checkRange(variable, value) ?? flat;
  }
  return objection ?? (empty ? { reason: 'empty', detail: 'every variable is missing' } : null);
}

function checkRange(variable: Variable, value: Value): Objection | null {
  const allowed = outOfRange(variable, value);
  if (allowed === null) return null;
  const detail = `${variable.name} ${quantity(variable, value)} where ${allowed} is allowed`;
  return { reason: 'range', detail };
}

/** What would have been allowed, if the value is not. */
function outOfRange(variable: Variable, value: Value): string | null {
  if (variable.type === 'ordinal') {
    return variable.levels.includes(value as string)
      ? null
      : `one of ${variable.levels.join(', ')}`;
  }
  if (variable.type !== 'numeric') return null;
  if (typeof value !== 'number' || !Number.isFinite(value)) return 'only a finite number';
  const { min, max } = variable;
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return null;
  if (max === undefined) return `at least ${quantity(variable, min ?? null)}`;
  return `${min === undefined ? 'at most' : `${min} to`} ${quantity(variable, max)}`;
}

function checkRun(variable: Variable, value: Value, { runs }: DeviceHistory): Objection | null {
  const { name, flatline = Infinity } = variable;
  let run = runs.find(([owner]) => owner === name);
  if (!run) runs.push((run = [name, value, 0]));
  run[2] = run[1] === value ? run[2] + 1 : 1;
  run[1] = value;
  if (run[2] <= flatline) return null;
  const detail = `${name} ${quantity(variable, value)} came ${run[2]} times in a row where at most ${flatline} are allowed`;
  return { reason: 'flatline', detail };
}
