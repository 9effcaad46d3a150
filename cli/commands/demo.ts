import { command } from '../command.js';
import { TYPE } from '../device-type.js';
import { FILE_FLAGS } from '../input-file.js';
import { note } from '../terminal.js';

export const demo = command('demo', {
  summary: 'Stream real readings through a throw-away local stack (this is `npm start`)',
  takes: {
    '[file]': 'your own readings; their configuration is inferred',
    ...TYPE,
    '--once': 'exit when every reading has settled (the default without a terminal)',
    '--stay': { help: 'keep the stack and its console up', conflicts: ['once'] },
    '--json': 'print the counts, read back from the tables, as JSON',
    ...FILE_FLAGS,
  },
  notes: `
It prints a few summaries and incidents, then the counts and some of what was
refused. A bad value is withheld and the rest of its reading stored, unless
--config says otherwise. In a terminal the stack then stays up with its console,
and the demo's own devices go on at ten times their real pace. Nothing is kept.`,
  examples: ['weir demo', 'weir demo readings.csv --once --json'],
  async run(flags) {
    const { openSource } = await import('../demo/source.js');
    const source = await openSource(flags.file, flags.config, flags);
    note('Synthesizing the stack and starting it on this machine…');
    const { runAndStay, runOnce } = await import('../demo/run.js');
    const stays = flags.stay ?? (!flags.once && process.stdout.isTTY);
    await (stays ? runAndStay : runOnce)(source, flags.json ?? false);
  },
});
