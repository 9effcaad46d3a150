import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_FOLDER } from '../../infra/local/address.js';
import type { LocalStack } from '../../infra/local/index.js';
import { PortTakenError } from '../../infra/local/listen.js';
import { DEFAULTS } from '../../infra/local/options.js';
import type { WeirConfig } from '../../lib/config/config.js';
import { WeirError } from '../../lib/errors.js';
import { stackName, topics } from '../../lib/names.js';
import { command } from '../command.js';
import { decimal, integer, port } from '../options.js';
import { count, note, printResult } from '../terminal.js';

/** A fleet on a wrong topic would otherwise fill the terminal. */
const MAX_WARNINGS = 20;

export const local = command('local', {
  summary: 'Run the stack on this machine, until Ctrl-C',
  takes: {
    '--mqtt-port <port>': {
      ...port,
      help: 'where devices connect; 0 takes any free port',
      default: 1883,
    },
    '--http-port <port>': { ...port, help: 'the port of the AWS endpoint; 0 takes any' },
    '--data-dir <path>': 'keeps tables, queues and logs (default: .weir/STACK)',
    '--exchange-seconds <s>': {
      help: 'time between exchanges',
      parse: decimal(0.1, 3600),
      default: DEFAULTS.exchangeSeconds,
    },
    '--concurrency <n>': {
      help: 'batches at once a function',
      parse: integer(1, 16),
      default: DEFAULTS.concurrency,
    },
    '--secrets <path>': 'JSON with the value of each secret that a webhook refers to',
    '--json': 'print the addresses as JSON, once the stack is ready',
  },
  examples: ['weir local', 'weir local --config plant.json --mqtt-port 1884'],
  async run(flags) {
    const { readConfigFile } = await import('../../lib/ingest/config-file.js');
    const { input, config } = readConfigFile(flags.config);
    const name = stackName(config.weir.name);
    const dataDir = flags.dataDir ?? join(LOCAL_FOLDER, name);

    note(`Starting ${name}…`);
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
    const addresses = { stackName: name, mqttUrl, endpoint, region };
    printResult(flags, addresses, describe(served.stack, config.weir, dataDir));

    await served.interrupted;
    note('Draining the queues. Press Ctrl-C again to keep them and stop now.');
    const kept = await served.close();
    note(`Stopped.${kept > 0 ? ` Queued messages kept for the next run: ${count(kept)}.` : ''}`);
  },
});

/** The error of JSON.parse would quote the secrets. */
function readSecrets(path: string): Record<string, string> {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as Record<string, string>;
  } catch {
    throw new WeirError(`${path} must be a file of JSON such as {"ssm:/weir/slack": "https://…"}.`);
  }
}

function describe(stack: LocalStack, { name, deviceTypes }: WeirConfig, dataDir: string): string {
  const readings = deviceTypes.map(({ type, partitions: [first] }) => {
    const topic = first.topic ?? topics.readings(name, first.name, 'DEVICE');
    return `  Readings  ${topic}${deviceTypes.length > 1 ? ` (${type})` : ''}`;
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
