/** `weir export` and `weir report`, which write files of what a stack has stored. */
import type { StoredReading } from '../../lib/client/index.js';
import { command } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { checkKnown, RANGE, repeatable, TAG, zone } from '../options.js';
import { checkOutputs, writeText } from '../output-file.js';
import { keepHeapSmall, OUTPUT_FLAGS, readingsWriter } from '../readings-output.js';
import { counted, note, print, printable, progress } from '../terminal.js';
import { describeSkipping } from './query.js';

export const exportReadings = command('export', {
  summary: 'Write stored readings, in time order, as CSV, JSON Lines or Parquet',
  takes: {
    ...ONE_TYPE,
    ...RANGE,
    ...TAG,
    '--partition <name>': { help: 'only this partition; may be repeated', parse: repeatable },
    '--device <name>': 'only this device',
    '--where <condition>': 'only readings such as "co2 > 1200 and door = true"',
    '-o, --out <path>': 'default: standard output',
    ...OUTPUT_FLAGS,
    '--time-zone <zone>': {
      help: 'with --every: whose days and months they are (default: UTC)',
      parse: zone,
    },
    '--json': { help: 'the same as --format jsonl', conflicts: ['format'] },
  },
  examples: [
    'weir export --out readings.csv',
    'weir export --every 1d --time-zone Europe/Berlin --sum rain --out daily.csv',
    'weir export --where "co2 > 1200" --out stuffy.csv',
    'weir export --type meter --tag site=harbour --from 2026-01-05 --to 2026-01-06 --out day.parquet',
  ],
  async run(flags) {
    const write = await readingsWriter(flags.json ? { ...flags, format: 'jsonl' } : flags);
    keepHeapSmall();
    const { client, stack } = await openType(flags);
    const skipping = new client.Skipping();
    const filter = { ...flags, tags: flags.tag, partitions: flags.partition, skipping };
    const { schema, readings } = await client.selectReadings(stack, filter);
    for (const name of flags.partition ?? []) checkKnown('--partition', name, schema.partitions);

    async function* withProgress(): AsyncGenerator<StoredReading> {
      let read = 0;
      for await (const reading of readings) {
        if (++read % 1000 === 0) progress(counted(read, 'reading'));
        yield reading;
      }
    }
    const written = await write(withProgress(), schema, await client.originOf(stack, filter));
    note(`Exported ${counted(written, flags.every ? 'row' : 'reading')}.`);
    if (skipping.skipped.files > 0 || flags.where !== undefined) note(describeSkipping(skipping));
  },
});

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
