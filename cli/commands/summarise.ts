import { command } from '../command.js';
import { repeatable } from '../options.js';
import { FILE_WINDOW, termFlags } from '../summarise/terms.js';

export const summarise = command('summarise', {
  summary: 'Run subscriptions over a file of facts, with no services',
  alias: 'summarize',
  takes: {
    '<file>':
      'JSON, JSON Lines, N-Triples, N-Quads, Turtle or TriG, gzipped or not; - for standard input',
    '--entity <entity>': {
      help: 'an id, an IRI or keywords; may be repeated (default: all)',
      parse: repeatable,
    },
    ...termFlags(FILE_WINDOW),
    '--encoding <name>': 'the text encoding, such as windows-1251',
    '--json': 'print one notification a line',
  },
  notes: `
A bad line is named and passed over, but a syntax error in Turtle or TriG stops
the run. A file is read ahead for its labels, which a pipe cannot be. --config
lends its vocabulary, and its subscriptions too if no flag makes others.`,
  examples: [
    'weir summarise facts.jsonl --entity "rice university" --k 5 --window 10',
    'weir summarise dbpedia.nt --entity http://dbpedia.org/resource/Houston --json',
  ],
  run: async (flags) => (await import('../summarise/run.js')).summariseFile(flags.file, flags),
});
