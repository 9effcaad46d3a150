/** `weir flag`, `weir correct`, `weir set` and `weir edits`. */
import { editJson, effectOf, type EditRecord } from '../../lib/model/edit-record.js';
import { QUALITIES } from '../../lib/model/finding.js';
import { exactTime } from '../../lib/time.js';
import { command, group } from '../command.js';
import { ALL_TYPES, ONE_TYPE, open, openType, STACK } from '../connect.js';
import { LISTING, printList, typeColumn } from '../listing.js';
import { number, RANGE, SIGNATURE } from '../options.js';
import { moment, printable, printResult, tableOf } from '../terminal.js';

const STRETCH = {
  '<device>': 'its name',
  ...ONE_TYPE,
  ...RANGE,
  ...SIGNATURE,
  '--from <time>': { ...RANGE['--from <time>'], required: true },
  '--note <text>': { help: SIGNATURE['--note <text>'], required: true },
  '--json': 'print JSON',
} as const;

const STRETCH_NOTES = `
Without --to it has no end. It covers readings in its range that arrive later,
changes no raw value, and can be undone with weir edits undo.`;

export const flag = command('flag', {
  summary: "Set the quality of a stretch of a device's values",
  takes: {
    ...STRETCH,
    '--variable <name>': 'default: all of them',
    '--as <quality>': { help: 'a bad value is withheld', choices: QUALITIES, required: true },
    '--except-bad': 'leave out the values that are bad already',
  },
  notes: STRETCH_NOTES,
  examples: [
    'weir flag room-7 --variable co2 --from 2026-01-05 --to 2026-01-07 --as bad --note "Sensor was covered"',
  ],
  async run(flags) {
    const { client, stack } = await open(flags);
    printEdit(flags, await client.flag(stack, flags));
  },
});

export const correct = command('correct', {
  summary: "Apply a calibration to a stretch of a device's values",
  takes: {
    ...STRETCH,
    '--variable <name>': { help: 'the one to correct', required: true },
    '--scale <k>': { help: 'multiply by this', parse: number },
    '--offset <x>': { help: "then add this, in the variable's unit", parse: number },
    '--drift <x>': { help: 'then add 0 at the start, growing to this at the end', parse: number },
  },
  notes: STRETCH_NOTES,
  examples: [
    'weir correct tank-2 --variable ph --from 2026-01-01 --to 2026-02-01 --drift -0.3 --note "Monthly calibration"',
  ],
  async run(flags) {
    const { client, stack } = await open(flags);
    printEdit(flags, await client.correct(stack, flags));
  },
});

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

const list = command('list', {
  summary: 'List them, the latest first',
  isDefault: true,
  takes: {
    ...ALL_TYPES,
    ...RANGE,
    '--device <name>': 'only those of one device',
    '--variable <name>': 'only those that cover one variable',
    ...LISTING,
  },
  examples: ['weir edits list --variable ph --from 2026-01-01'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const found = await client.edits(stack, flags);
    await printList(found, flags, { json: editJson, table: editTable, none: 'No edit matches.' });
  },
});

const undo = command('undo', {
  summary: 'Cancel an edit, a release or an earlier undo',
  takes: { '<id>': 'from the list', ...SIGNATURE, '--json': 'print JSON', ...STACK },
  examples: ['weir edits undo 12 --note "Wrong device"'],
  async run(flags) {
    const { client, stack } = await open(flags);
    printEdit(flags, await client.undoEdit(stack, flags.id, flags));
  },
});

export const edits = group('edits', {
  summary: 'List flags, corrections, releases, settings and models, and undo one',
  examples: ['weir edits --device room-7', 'weir edits undo 12'],
  commands: [list, undo],
});

export function printEdit(flags: { readonly json?: boolean }, edit: EditRecord): void {
  const { id, device, variable, from, to } = edit;
  const times = `from ${exactTime(from)} ${to === null ? 'on' : `to ${exactTime(to)}`}`;
  const stretch =
    device === null ? '' : `, for ${device}, ${variable ?? 'all variables'}, ${times}`;
  const text = `Edit ${id}: ${effectOf(edit)}${stretch}. \`weir edits undo ${id}\` cancels it.`;
  printResult(flags, editJson(edit), printable(text));
}

function editTable(edits: readonly EditRecord[]): string {
  return tableOf(edits, {
    id: ({ id }) => id,
    edit: (edit) => effectOf(edit) + (edit.undoneBy === null ? '' : ' (undone)'),
    type: typeColumn(edits),
    device: ({ device }) => device ?? '-',
    variable: ({ device, variable }) => variable ?? (device === null ? '-' : 'all'),
    from: ({ from }) => exactTime(from),
    to: ({ to }) => (to === null ? 'open' : exactTime(to)),
    author: ({ author }) => author,
    made: ({ at }) => moment(at),
    note: ({ note }) => note,
  });
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
