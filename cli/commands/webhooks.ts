import { command, group } from '../command.js';
import { open, STACK } from '../connect.js';
import { printResult } from '../terminal.js';

const examples = ['weir webhooks test', 'weir webhooks test slack --stack weir-cold'];

const test = command('test', {
  summary: 'Have the stack send a made-up alarm, and say whether it was taken',
  takes: { '[name]': 'one webhook (default: each)', '--json': 'print JSON', ...STACK },
  examples,
  async run(flags) {
    const { client, stack } = await open(flags);
    const tests = await client.testWebhooks(stack, flags.name);
    const lines = tests.map(({ webhook, error }) => `${webhook}: ${error ?? 'Delivered.'}`);
    printResult(flags, tests, lines.join('\n'));
    if (tests.some(({ error }) => error !== null)) process.exitCode = 1;
  },
});

export const webhooks = group('webhooks', {
  summary: 'Test where incidents are sent',
  examples,
  commands: [test],
});
