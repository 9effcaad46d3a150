import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import { packagePath } from '../../lib/package.js';
import { command, under, type Given } from '../command.js';
import { FILE_FLAGS, FILES_HELP, openInputFile } from '../input-file.js';
import { integer, repeatable } from '../options.js';
import { checkOutputs, writeText } from '../output-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';
import { print, printJson } from '../terminal.js';

const DEFAULT_NAME = 'sensors';
/** How long to listen, and for how many messages at most, unless the flags say. */
const SECONDS = 60;
const MESSAGES = 50_000;
const LISTEN_FLAGS = ['topic', 'seconds', 'messages', 'ca', 'cert', 'key'] as const;

const TAKES = {
  '[files...]': FILES_HELP,
  '--name <name>': "names the stack and its topics (default: from the file's name)",
  '--partitions <n or names>': {
    help: `how many, or their names (default: ${DEFAULT_PARTITIONS})`,
    parse: partitionNames,
  },
  '--out <path>': 'where to write it, or - for standard output (default: as --config)',
  '--force': 'replace a configuration that exists',
  '--json': 'print the configuration too, and nothing else',
  ...under('Listening to a broker:', {
    '--listen <url>': 'mqtt://host or mqtts://user@host, with WEIR_MQTT_PASSWORD',
    '--topic <filter>': {
      help: 'what to subscribe to; may be repeated (default: #)',
      parse: filters,
    },
    '--seconds <n>': {
      help: `how long to listen (default: ${SECONDS})`,
      parse: integer(1, 86_400),
    },
    '--messages <n>': {
      help: `stop after this many (default: ${MESSAGES})`,
      parse: integer(1, 200_000),
    },
    '--ca <file>': "the certificate of the broker's authority",
    '--cert <file>': "the client's certificate",
    '--key <file>': "the client's private key",
  }),
  ...FILE_FLAGS,
};

type Flags = Given<typeof TAKES>;

export const init = command('init', {
  summary: 'Write a configuration inferred from a sample of readings, or from an MQTT broker',
  takes: TAKES,
  examples: [
    'weir init readings.csv',
    'weir init history.xlsx --name plant --partitions 2 --missing=-200',
    'weir init exports/',
    "weir init --listen mqtt://localhost --topic 'zigbee2mqtt/#' --seconds 300",
  ],
  async run(flags) {
    checkSource(flags);
    const { DEFAULT_CONFIG_PATH } = await import('../../lib/ingest/config-file.js');
    const out = flags.out ?? flags.config ?? DEFAULT_CONFIG_PATH;
    const input =
      flags.listen === undefined
        ? await inferFromFiles(flags, out)
        : await inferFromBroker(flags.listen, flags, out);
    await check(input);
    if (out === '-') return print(JSON.stringify(input, null, 2));

    checkFree(out, flags);
    await writeText(out, `${JSON.stringify({ $schema: schemaFrom(out), ...input }, null, 2)}\n`);
    if (flags.json) return printJson(input);
    print(`Wrote ${out}. Add each variable's unit and range there if you know them.`);
    print(`Next: \`weir replay FILE --config ${out}\` to try it, or \`weir local\` to run it.`);
  },
});

async function inferFromFiles(flags: Flags, out: string): Promise<object> {
  const { files, partitions = numbered(DEFAULT_PARTITIONS) } = flags;
  const { fromFiles } = await import('../init/from-files.js');
  const file = await openInputFile(files, flags);
  if (out !== '-') checkOutputs(file.paths, [out]);
  const name = flags.name ?? nameFrom(files.length === 1 ? files[0] : dirname(files[0]));
  return fromFiles(file, name, partitions);
}

async function inferFromBroker(url: string, flags: Flags, out: string): Promise<object> {
  const { name = DEFAULT_NAME, partitions = numbered(DEFAULT_PARTITIONS) } = flags;
  const { topic: topics = ['#'], seconds = SECONDS, messages = MESSAGES } = flags;
  const { brokerAt } = await import('../init/broker.js');
  const { fromBroker } = await import('../init/from-broker.js');
  // Whatever can fail does so before the wait, and not after it.
  const broker = brokerAt(url, flags);
  await check({ name, partitions, variables: { any: {} } });
  if (out !== '-') checkOutputs([], [out]);
  checkFree(out, flags);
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

function checkSource({ files, listen, ...flags }: Flags): void {
  if (files.some((path) => /^mqtts?:\/\//i.test(path))) {
    throw new UsageError("Give a broker's address with --listen.");
  }
  if ((listen === undefined) === (files.length === 0)) {
    throw new UsageError('Name the files to read, or a broker with --listen, but not both.');
  }
  const stray = LISTEN_FLAGS.find((flag) => flags[flag] !== undefined);
  if (stray && listen === undefined) throw new UsageError(`--${stray} needs --listen.`);
}

function filters(text: string, earlier?: readonly string[]): string[] {
  if (text !== '' && /^(([^/+#]*|\+)\/)*([^/+#]*|[+#])$/.test(text))
    return repeatable(text, earlier);
  throw new InvalidArgumentError('Give an MQTT topic filter, such as sensors/# or tele/+/SENSOR.');
}

function checkFree(out: string, { force }: Flags): void {
  if (out === '-' || force || !existsSync(out)) return;
  throw new WeirError(
    `${out} exists already. Replace it with --force, or write elsewhere with --out.`,
  );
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
