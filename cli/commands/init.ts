import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import { packagePath } from '../../lib/package.js';
import type { FileOptions } from '../../lib/ingest/files/read/index.js';
import type { TlsFiles } from '../init/broker.js';
import { addFileOptions, FILES_HELP, openInputFile } from '../input-file.js';
import { configPath, examples, integer, repeatable } from '../options.js';
import { checkOutputs, unwritable } from '../output-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';
import { print, printJson } from '../terminal.js';

interface InitOptions extends FileOptions, TlsFiles {
  readonly listen?: string;
  readonly topic?: string[];
  readonly seconds?: number;
  readonly messages?: number;
  readonly name?: string;
  readonly partitions?: string[];
  readonly out?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

const DEFAULT_NAME = 'sensors';
/** How long to listen, and for how many messages at most, unless the flags say. */
const SECONDS = 60;
const MESSAGES = 50_000;
const LISTEN_FLAGS = ['topic', 'seconds', 'messages', 'ca', 'cert', 'key'] as const;

export function declareInit(program: Command): void {
  const command = program
    .command('init')
    .description('Write a configuration inferred from a sample of readings, or from an MQTT broker')
    .argument('[files...]', FILES_HELP)
    .option('--name <name>', "names the stack and its topics (default: from the file's name)")
    .option(
      '--partitions <n or names>',
      `how many, or their names (default: ${DEFAULT_PARTITIONS})`,
      partitionNames,
    )
    .option('--out <path>', 'where to write it, or - for standard output (default: as --config)')
    .option('--force', 'replace a configuration that exists')
    .option('--json', 'print the configuration too, and nothing else');
  const listening = [
    new Option('--listen <url>', 'mqtt://host or mqtts://user@host, with WEIR_MQTT_PASSWORD'),
    new Option('--topic <filter>', 'what to subscribe to; may be repeated (default: #)').argParser(
      topicFilters,
    ),
    new Option('--seconds <n>', `how long to listen (default: ${SECONDS})`).argParser(
      integer(1, 86_400),
    ),
    new Option('--messages <n>', `stop after this many (default: ${MESSAGES})`).argParser(
      integer(1, 200_000),
    ),
    new Option('--ca <file>', "the certificate of the broker's authority"),
    new Option('--cert <file>', "the client's certificate"),
    new Option('--key <file>', "the client's private key"),
  ];
  for (const option of listening) command.addOption(option.helpGroup('Listening to a broker:'));
  addFileOptions(command)
    .addHelpText(
      'after',
      examples(
        'weir init readings.csv',
        'weir init history.xlsx --name plant --partitions 2 --missing=-200',
        'weir init exports/',
        "weir init --listen mqtt://localhost --topic 'zigbee2mqtt/#' --seconds 300",
      ),
    )
    .action(init);
}

async function init(paths: string[], options: InitOptions, command: Command): Promise<void> {
  checkSource(paths, options);
  const { DEFAULT_CONFIG_PATH } = await import('../../lib/ingest/config-file.js');
  const out = options.out ?? configPath(command) ?? DEFAULT_CONFIG_PATH;
  const input =
    options.listen === undefined
      ? await inferFromFiles(paths, options, out)
      : await inferFromBroker(options.listen, options, out);
  await check(input);
  if (out === '-') return print(JSON.stringify(input, null, 2));

  write(out, `${JSON.stringify({ $schema: schemaFrom(out), ...input }, null, 2)}\n`, options.force);
  if (options.json) return printJson(input);
  print(`Wrote ${out}. Add each variable's unit and range there if you know them.`);
  print(`Next: \`weir replay FILE --config ${out}\` to try it, or \`weir local\` to run it.`);
}

async function inferFromFiles(paths: string[], options: InitOptions, out: string): Promise<object> {
  const { fromFiles } = await import('../init/from-files.js');
  const file = await openInputFile(paths, options);
  if (out !== '-') checkOutputs(file.paths, [out]);
  return fromFiles(
    file,
    options.name ?? nameFrom(paths.length === 1 ? paths[0] : dirname(paths[0])),
    options.partitions ?? numbered(DEFAULT_PARTITIONS),
  );
}

async function inferFromBroker(url: string, options: InitOptions, out: string): Promise<object> {
  const {
    name = DEFAULT_NAME,
    topic: topics = ['#'],
    seconds = SECONDS,
    messages = MESSAGES,
    partitions = numbered(DEFAULT_PARTITIONS),
  } = options;
  const { brokerAt } = await import('../init/broker.js');
  const { fromBroker } = await import('../init/from-broker.js');
  // Whatever can fail does so before the wait, and not after it.
  const broker = brokerAt(url, options);
  await check({ name, partitions, variables: { any: {} } });
  if (out !== '-') checkOutputs([], [out]);
  if (out !== '-' && !options.force && existsSync(out)) throw existsAlready(out);
  return { name, ...(await fromBroker(broker, { topics, seconds, messages }, partitions)) };
}

/** What was inferred is valid, so a mistake is in --name or --partitions. */
async function check(input: object): Promise<void> {
  const { parseConfig } = await import('../../lib/config/config.js');
  try {
    parseConfig(input);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

function checkSource(paths: readonly string[], options: InitOptions): void {
  if (paths.some((path) => /^mqtts?:\/\//i.test(path))) {
    throw new UsageError("Give a broker's address with --listen.");
  }
  if ((options.listen === undefined) === (paths.length === 0)) {
    throw new UsageError('Name the files to read, or a broker with --listen, but not both.');
  }
  const stray = LISTEN_FLAGS.find((flag) => options[flag] !== undefined);
  if (stray && options.listen === undefined) throw new UsageError(`--${stray} needs --listen.`);
}

function topicFilters(text: string, earlier?: readonly string[]): string[] {
  if (text !== '' && /^(([^/+#]*|\+)\/)*([^/+#]*|[+#])$/.test(text))
    return repeatable(text, earlier);
  throw new InvalidArgumentError('Give an MQTT topic filter, such as sensors/# or tele/+/SENSOR.');
}

function existsAlready(path: string): WeirError {
  return new WeirError(
    `${path} exists already. Replace it with --force, or write elsewhere with --out.`,
  );
}

function write(path: string, text: string, force = false): void {
  try {
    writeFileSync(path, text, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') throw existsAlready(path);
    throw unwritable(path, error);
  }
}

function partitionNames(text: string): string[] {
  if (/^\s*-?[\d.]*\s*$/.test(text)) return numbered(integer(1, LIMITS.partitions)(text));
  return text.split(',').map((name) => name.trim());
}

function nameFrom(path: string): string {
  const stem = basename(resolve(path))
    .split('.')[0]
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase();
  const name = stem.replace(/[^a-z\d]+/g, '-').replace(/^[^a-z]+/, '');
  return name.slice(0, 24).replace(/-$/, '') || DEFAULT_NAME;
}

/** Lets an editor check and complete the file, where Weir is installed in the same project. */
function schemaFrom(out: string): string | undefined {
  const path = relative(dirname(out), packagePath('dist', 'weir.config.schema.json'));
  return path.startsWith(`node_modules${sep}`) ? `./${path.replaceAll(sep, '/')}` : undefined;
}
