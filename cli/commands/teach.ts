import { command } from '../command.js';
import { ONE_TYPE } from '../connect.js';
import { FILE_FLAGS, FILES_HELP } from '../input-file.js';
import { RANGE } from '../options.js';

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
