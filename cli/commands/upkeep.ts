/** The commands that a running stack needs now and then. */
import { WeirError } from '../../lib/errors.js';
import { command, group } from '../command.js';
import { ONE_TYPE, open, openType, STACK } from '../connect.js';
import { count, counted, print, printable, printJson, printResult, progress } from '../terminal.js';

export const adopt = command('adopt', {
  summary: 'Approve the new regime that `weir status` shows',
  takes: { ...ONE_TYPE, '--json': 'print JSON' },
  examples: ['weir adopt --stack weir-plant'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    const adopted = await client.adopt(stack);
    if (flags.json) return printJson({ adopted });
    print(`Adopted: ${printable(adopted.detail)}.`);
    const type = stack.config.weir.deviceTypes.length > 1 ? ` --type ${stack.config.type}` : '';
    print(
      `To judge again what was rejected meanwhile: weir quarantine release --all --reason outlier${type}`,
    );
  },
});

export const redrive = command('redrive', {
  summary: 'Send dead letters back to their queues, once the fault is mended',
  takes: { '--json': 'print JSON', ...STACK },
  examples: ['weir redrive --stack weir-plant'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const result = await client.redrive(stack, (moved) => progress(`${count(moved)} sent back`));
    printResult(flags, result, `Dead letters sent back: ${count(result.moved)}.`);
    if (result.left === 0) return;
    throw new WeirError(
      `The dead-letter queue keeps ${counted(result.left, 'message')}. One stays if it is not Weir's, its device type has been removed, or its queue refuses it.`,
    );
  },
});

export const migrate = command('migrate', {
  summary: 'Bring the readings that an earlier release stored into the lake',
  takes: {
    '--readings-table <name>': "the earlier release's table, if several could be this stack's",
    '--json': 'print the count as JSON',
    ...STACK,
  },
  notes: `
Run it once, five minutes after the deployment that upgraded the stack, and
again if another command asks for it. When all is in the lake
it deletes the readings table and the earlier lake's files. It is safe while
readings arrive, and safe to interrupt and repeat. weir local runs it by itself.`,
  examples: ['weir migrate --stack weir-plant'],
  async run(flags) {
    const { stack } = await open(flags);
    const { migrate } = await import('../../lib/store/migration/index.js');
    const onProgress = (rows: number): void => progress(counted(rows, 'reading'));
    const migrated = await migrate(stack, { ...flags, onProgress });
    const text = `Migrated ${counted(migrated, 'reading')}. Nothing of an earlier release is left.`;
    printResult(flags, { migrated }, text);
  },
});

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
