import { command } from '../command.js';
import { REPLAY_FLAGS } from '../replay/flags.js';

export const replay = command('replay', {
  summary: 'Run the gate over a file, with no services',
  takes: REPLAY_FLAGS,
  notes: `
The columns are inferred unless --config names a configuration, which these
flags override. Without a device column, each row is judged with no history.
The rows of the warm-up are judged once it ends.

A verdict is accepted, rejected (a required value is bad) or invalid (it cannot
be read). It has a finding for each bad value, which is withheld, and for each
suspect one, which is stored with its mark.`,
  examples: [
    'weir replay readings.csv --out clean.csv',
    'weir replay readings.csv --ignore label --report report.html',
    'weir replay history.xlsx --config weir.config.json --decisions verdicts.jsonl',
  ],
  run: async (flags) => (await import('../replay/run.js')).replayFiles(flags),
});
