import { command } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { SIGNATURE } from '../options.js';
import { printEdit } from './edits.js';

export const set = command('set', {
  summary: 'Change a rule or a limit with no deployment',
  takes: {
    '<setting>': 'its path in the configuration',
    '<value>': 'JSON or plain text; null takes the setting away',
    ...ONE_TYPE,
    ...SIGNATURE,
    '--json': 'print JSON',
  },
  notes: `
It can change rules.NAME and its fields; min, max, flatline, strict and onlyWhen
under variables.NAME; and the first three under groups.NAME.variables.NAME.
A change lasts until it is undone, or a deployment changes the same setting.`,
  examples: [
    'weir set variables.box.min -40 --note "New freezers"',
    `weir set rules.warm '{"when": "box > -15", "for": "30m", "alarm": "critical"}'`,
    'weir set rules.warm.for 45m',
  ],
  async run({ setting, value, ...flags }) {
    const { client, stack } = await openType(flags);
    printEdit(flags, await client.changeSetting(stack, setting, jsonOrText(value), flags));
  },
});

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
