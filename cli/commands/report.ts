import { command } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { RANGE, zone } from '../options.js';
import { checkOutputs, writeText } from '../output-file.js';
import { print, printable } from '../terminal.js';

export const report = command('report', {
  summary: 'Write a page of completeness, alarms, incidents and edits, which opens anywhere',
  takes: {
    ...ONE_TYPE,
    ...RANGE,
    '-o, --out <path>': { help: 'the HTML file', default: 'report.html' },
    '--time-zone <zone>': { help: 'whose months they are (default: UTC)', parse: zone },
  },
  examples: ['weir report --from 2026-01-01 --to 2027-01-01 --out 2026.html'],
  async run(flags) {
    checkOutputs([], [flags.out]);
    const { stack } = await openType(flags);
    const { stackPage } = await import('../report/stack.js');
    await writeText(flags.out, await stackPage(stack, flags));
    print(printable(`Wrote ${flags.out}.`));
  },
});
