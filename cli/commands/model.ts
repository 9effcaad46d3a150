/** `weir teach` and `weir model`. */
import type { TaughtModel } from '../../lib/engine/taught/model.js';
import { UsageError } from '../../lib/errors.js';
import { command, group } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { FILE_FLAGS, FILES_HELP } from '../input-file.js';
import { RANGE, SIGNATURE } from '../options.js';
import { print, printable, printJson, printResult } from '../terminal.js';
import { printEdit } from './edits.js';

export const teach = command('teach', {
  summary: 'Learn from the values that people have flagged and passed',
  takes: {
    '[files...]': FILES_HELP,
    '--out <path>': { help: 'where to write the model', required: true },
    '--json': 'print the test as JSON',
    ...RANGE,
    ...ONE_TYPE,
    ...FILE_FLAGS,
  },
  notes: `
A file has a column NAME_quality beside each variable: 1 is good, 4 is bad, and
any other is not counted. With no file it learns from the stack's edits.
It tests itself on your own later data. Where teaching does not help, it says so
and writes nothing.`,
  examples: ['weir teach 2025.csv --out model.json', 'weir teach --out model.json'],
  run: async (flags) => (await import('../teach/run.js')).runTeach(flags.files, flags),
});

const EDIT = { ...ONE_TYPE, '--json': 'print JSON', ...SIGNATURE };

const show = command('show', {
  summary: 'Say which is installed',
  isDefault: true,
  takes: { ...ONE_TYPE, '--json': 'print JSON' },
  examples: ['weir model show --json > model.json'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    const { checkFit, modelId } = await import('../../lib/engine/taught/model.js');
    const installed = await client.modelInForce(stack, flags);
    if (flags.json) return printJson(installed?.model ?? null);
    if (!installed) return print('No model is installed. `weir teach` makes one.');
    const { model, edit } = installed;
    const judged = model.variables.filter(({ threshold }) => threshold !== null);
    const names = printable(judged.map(({ name }) => name).join(', '));
    print(`Model ${modelId(model)}, which edit ${edit} installed, judges ${names}.`);
    checkFit(model, stack.config.variables);
  },
});

const install = command('install', {
  summary: 'Have it judge the readings that arrive from now on',
  takes: { '<file>': 'the model', ...EDIT },
  examples: ['weir model install model.json'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    printEdit(flags, await client.installModel(stack, await readModel(flags.file), flags));
  },
});

const remove = command('remove', {
  summary: 'Stop it. What it has found stays',
  takes: EDIT,
  examples: ['weir model remove --note "New probes"'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    printEdit(flags, await client.removeModel(stack, flags));
  },
});

const apply = command('apply', {
  summary: 'Withhold the stored values that it calls bad, as one edit',
  takes: { '[file]': 'default: the model that is installed', ...EDIT, ...RANGE },
  examples: ['weir model apply model.json --from 2026-01-01'],
  async run({ file, ...flags }) {
    const { client, stack } = await openType(flags);
    const model =
      file === undefined ? (await client.modelInForce(stack, flags))?.model : await readModel(file);
    if (!model) throw new UsageError('No model is installed. Name a file.');
    const edit = await client.applyModel(stack, model, flags);
    if (edit) printEdit(flags, edit);
    else printResult(flags, null, 'The model finds nothing bad there, so no edit was made.');
  },
});

export const model = group('model', {
  summary: 'Install, remove or apply what `weir teach` wrote',
  examples: ['weir model install model.json', 'weir model apply --from 2026-01-01'],
  commands: [show, install, remove, apply],
});

async function readModel(path: string): Promise<TaughtModel> {
  return (await import('../teach/model-file.js')).readModelFile(path);
}
