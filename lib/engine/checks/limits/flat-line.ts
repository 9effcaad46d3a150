import type { DeviceHistory } from '../../../model/history.js';
import type { Value } from '../../../model/reading.js';
import type { Check, SentValue } from '../check.js';
import { findingOf } from '../finding.js';

/** QARTOD's flat line test: a device repeats one value more often than the variable's `flatline` allows. */
export const flatLine: Check<SentValue> = {
  appliesTo: ({ flatline }) => flatline !== undefined,

  inspect({ variable, value, history }) {
    if (value === null || !history) return null;
    const { name, flatline = Infinity } = variable;
    const length = runWith(name, value, history);
    if (length <= flatline) return null;
    const words = `came ${length} times in a row where at most ${flatline} are allowed`;
    return findingOf(variable, value, 'bad', 'flatline', words);
  },

  update({ variable: { name }, value, history }) {
    if (value === null || !history) return;
    const at = history.runs.findIndex(([owner]) => owner === name);
    history.runs[at < 0 ? history.runs.length : at] = [name, value, runWith(name, value, history)];
  },
};

/** How many times in a row the device will have sent `value`, counting this time. */
function runWith(name: string, value: Value, { runs }: DeviceHistory): number {
  const [, last, length = 0] = runs.find(([owner]) => owner === name) ?? [];
  return last === value ? length + 1 : 1;
}
