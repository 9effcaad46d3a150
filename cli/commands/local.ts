import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { LOCAL_FOLDER } from '../../infra/local/address.js';
import type { LocalStack } from '../../infra/local/index.js';
import { PortTakenError } from '../../infra/local/listen.js';
import { DEFAULTS } from '../../infra/local/options.js';
import type { Config } from '../../lib/config/config.js';
import { WeirError } from '../../lib/errors.js';
import { stackName, topics } from '../../lib/names.js';
import { configPath, decimal, examples, integer } from '../options.js';
import { count, note, print, printJson } from '../terminal.js';

interface Flags {
  mqttPort: number;
  httpPort: number;
  dataDir?: string;
  secrets?: string;
  exchangeSeconds: number;
  concurrency: number;
  json?: boolean;
}

/** A fleet on a wrong topic would otherwise fill the terminal. */
const MAX_WARNINGS = 20;

export function declareLocal(program: Command): void {
  const port = integer(0, 65_535);
  const seconds = decimal(0.1, 3600);
  program
    .command('local')
    .description('Run the stack on this machine, until Ctrl-C')
    .option('--mqtt-port <port>', 'where devices connect; 0 takes any free port', port, 1883)
    .option('--http-port <port>', 'the port of the AWS endpoint; 0 takes any', port, 0)
    .option('--data-dir <path>', 'keeps tables, queues and logs (default: .weir/STACK)')
    .option('--exchange-seconds <s>', 'time between exchanges', seconds, DEFAULTS.exchangeSeconds)
    .option('--concurrency <n>', 'batches at once a function', integer(1, 16), DEFAULTS.concurrency)
    .option('--secrets <path>', 'JSON with the value of each secret that a webhook refers to')
    .option('--json', 'print the addresses as JSON, once the stack is ready')
    .addHelpText('after', examples('weir local', 'weir local --config plant.json --mqtt-port 1884'))
    .action(runLocal);
}

async function runLocal(flags: Flags, command: Command): Promise<void> {
  const { readConfigFile } = await import('../../lib/ingest/config-file.js');
  const { input, config } = readConfigFile(configPath(command));
  const dataDir = flags.dataDir ?? join(LOCAL_FOLDER, stackName(config.weir.name));

  note(`Starting ${stackName(config.weir.name)}…`);
  const { serveLocalStack } = await import('../../infra/local/serve.js');
  const warn = onceEach();
  const served = await serveLocalStack({
    ...flags,
    config: input,
    secrets: flags.secrets === undefined ? undefined : readSecrets(flags.secrets),
    dataDir,
    onWarning: warn,
    onInvocation: ({ function: { name }, error }) => error && warn(`${name} failed: ${error}`),
  }).catch((error: unknown) => {
    if (!(error instanceof PortTakenError)) throw error;
    const flag = error.port === flags.mqttPort ? '--mqtt-port' : '--http-port';
    throw new WeirError(`${error.message} Choose another with ${flag}, or 0 for any free one.`);
  });

  const { endpoint, mqttUrl, region } = served.stack;
  if (flags.json) printJson({ stackName: served.stack.stackName, mqttUrl, endpoint, region });
  else print(describe(served.stack, config, dataDir));

  await served.interrupted;
  note('Draining the queues. Press Ctrl-C again to keep them and stop now.');
  const kept = await served.close();
  note(`Stopped.${kept > 0 ? ` Queued messages kept for the next run: ${count(kept)}.` : ''}`);
}

/** The error of JSON.parse would quote the secrets. */
function readSecrets(path: string): Record<string, string> {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as Record<string, string>;
  } catch {
    throw new WeirError(`${path} must be a file of JSON such as {"ssm:/weir/slack": "https://…"}.`);
  }
}

function describe(stack: LocalStack, { weir }: Config, dataDir: string): string {
  const readings = weir.deviceTypes.map(({ type, partitions: [first] }) => {
    const topic = first.topic ?? topics.readings(weir.name, first.name, 'DEVICE');
    return `  Readings  ${topic}${weir.deviceTypes.length > 1 ? ` (${type})` : ''}`;
  });
  return [
    `${stack.stackName} is ready.`,
    `  MQTT      ${stack.mqttUrl}`,
    ...readings,
    `  AWS APIs  ${stack.endpoint}`,
    `  Data      ${dataDir}`,
    'In this folder, try `weir send FILE` and `weir status`. Ctrl-C stops it.',
  ].join('\n');
}

function onceEach(): (text: string) => void {
  const seen = new Set<string>();
  return (text) => {
    if (seen.has(text) || seen.size === MAX_WARNINGS) return;
    note(text);
    if (seen.add(text).size === MAX_WARNINGS) note('Further warnings are not shown.');
  };
}
