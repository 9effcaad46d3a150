import type { Command } from 'commander';
import type { Config } from '../../lib/config/config.js';
import type { SummariesConfig } from '../../lib/config/summaries.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { configPath, examples, repeatable } from '../options.js';
import { addTermOptions, termsOf, type TermFlags } from '../summarise/terms.js';

/** Large enough that a file's description of one entity is usually one window. */
const FILE_WINDOW = 1000;

const NOTES = `
A bad line is named and passed over, but a syntax error in Turtle or TriG stops
the run. A file is read ahead for its labels, which a pipe cannot be. --config
lends its vocabulary, and its subscriptions too if no flag makes others.`;

interface Flags extends TermFlags {
  entity?: string[];
  encoding?: string;
  json?: boolean;
}

export function declareSummarise(program: Command): void {
  const command = program
    .command('summarise')
    .alias('summarize')
    .description('Run subscriptions over a file of facts, with no services')
    .argument(
      '<file>',
      'JSON, JSON Lines, N-Triples, N-Quads, Turtle or TriG, gzipped or not; - for standard input',
    )
    .option(
      '--entity <entity>',
      'an id, an IRI or keywords; may be repeated (default: all)',
      repeatable,
    );
  addTermOptions(command, FILE_WINDOW)
    .option('--encoding <name>', 'the text encoding, such as windows-1251')
    .option('--json', 'print one notification a line')
    .addHelpText('after', NOTES)
    .addHelpText(
      'after',
      examples(
        'weir summarise facts.jsonl --entity "rice university" --k 5 --window 10',
        'weir summarise dbpedia.nt --entity http://dbpedia.org/resource/Houston --json',
      ),
    )
    .action(run);
}

async function run(path: string, flags: Flags, command: Command): Promise<void> {
  const { readConfigFile } = await import('../../lib/ingest/config-file.js');
  const { summariseFile } = await import('../summarise/run.js');
  const named = configPath(command);
  const config = named === undefined ? undefined : readConfigFile(named).config;
  await summariseFile(path, {
    summaries: await settingsOf(flags, config),
    times: config?.weir.payload,
    encoding: flags.encoding,
    json: flags.json,
  });
}

/** A configuration lends its vocabulary, and its subscriptions too unless the flags make others. */
async function settingsOf(flags: Flags, config: Config | undefined): Promise<SummariesConfig> {
  const { parseSummaries } = await import('../../lib/config/summaries.js');
  const { parseSubscription } = await import('../../lib/summaries/request.js');
  const settings = config?.weir.summaries ?? parseSummaries({});
  const terms = termsOf(flags);
  const hasOwn = flags.entity !== undefined || Object.keys(terms).length > 0;
  if (!hasOwn && settings.subscriptions.length > 0) return settings;

  const entities = new Set((flags.entity ?? ['*']).map((entity) => entity.trim()));
  try {
    const subscriptions = [...entities].map((entity) =>
      parseSubscription({ subscriber: 'file', entity, windowSize: FILE_WINDOW, ...terms }, 0),
    );
    return { ...settings, subscriptions };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
