import { setTimeout as sleep } from 'node:timers/promises';
import { WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import { MINUTE, SECOND } from '../../lib/time.js';
import { command } from '../command.js';
import { ONE_TYPE, openType, type Opened } from '../connect.js';
import { FILE_FLAGS, FILES_HELP, openInputFile, rounds } from '../input-file.js';
import { checkKnown, integer } from '../options.js';
import { count, counted, note, printResult, progress } from '../terminal.js';

/** Rows that are grouped by device at a time. No device gets further ahead of another than this. */
const ROUND_ROWS = 1000;

export const send = command('send', {
  summary: "Publish a file's readings to a stack, as its devices would",
  takes: {
    '<files...>': FILES_HELP,
    ...ONE_TYPE,
    '--batch <n>': {
      help: 'the most readings in a message',
      parse: integer(1, LIMITS.readingsPerMessage),
      default: 50,
    },
    '--rate <n>': { help: 'the most readings a second (default: no limit)', parse: integer(1) },
    '--partition <name>': 'send all to one inbox (default: devices are spread over all)',
    '--wait': 'return once the stack has worked them off, and say if the warm-up still holds them',
    '--json': 'print JSON',
    ...FILE_FLAGS,
  },
  notes: `
Each device's rows go in order, on its own topic. A row that cannot be read is
sent too, and ends in the quarantine. Sending a file again stores nothing twice,
if its rows have a device and a time. For history, weir import is far quicker.`,
  examples: ['weir send readings.csv --wait'],
  async run({ rate = Infinity, ...flags }) {
    const opened = await openType(flags);
    const { client, stack } = opened;
    const { config } = stack;
    const partitions = config.partitions.map(({ name }) => name);
    checkKnown('--partition', flags.partition, partitions);
    const { publisher, sender } = await import('../../lib/client/publish.js');
    const { batches } = await openInputFile(flags.files, flags, config);
    const send = sender(config, publisher(stack), flags);

    const before = await client.backlog(stack);
    const startedAt = Date.now();
    let sent = 0;
    for await (const rows of rounds(batches, () => Math.min(ROUND_ROWS, Math.ceil(rate / 4)))) {
      await sleep(Math.max(0, startedAt + (sent / rate) * SECOND - Date.now()));
      await send(rows);
      progress(`${counted((sent += rows.length), 'row')} sent`);
    }
    if (flags.wait) await waitFor(opened);
    const deadLetters = (await client.backlog(stack)).deadLetters - before.deadLetters;
    const text = `Sent ${counted(sent, 'row')} to ${config.weir.name}.`;
    printResult(flags, deadLetters > 0 ? { sent, deadLetters } : { sent }, text);
    if (deadLetters <= 0) return;
    throw new WeirError(
      `Meanwhile ${counted(deadLetters, 'message')} ended as dead letters, and their readings are not stored. The functions' log says why. Once that is mended, run \`weir redrive\`.`,
    );
  },
});

async function waitFor(opened: Opened): Promise<void> {
  const { client, stack } = opened;
  const wasWarmingUp = (await client.status(stack)).warmup !== null;
  await settle(opened);
  if (!wasWarmingUp) return;

  // The last exchange may have run before the last readings were held. The next may end the warm-up.
  await settle(opened);
  const { warmup } = await client.status(stack);
  if (!warmup) return;
  note(
    `The warm-up holds ${count(warmup.held)} of the ${counted(warmup.needed, 'reading')} that it needs, so none is judged yet. Send more, or end it with \`weir seed FILE\`.`,
  );
}

async function settle({ client, stack }: Opened): Promise<void> {
  const minutes = 10 + 3 * stack.config.weir.deployment.exchangeMinutes;
  const since = Date.now();
  while (!(await client.hasSettled(stack, since))) {
    const waited = Date.now() - since;
    if (waited > minutes * MINUTE)
      throw new WeirError(
        `All rows were sent, but the stack is still busy after ${minutes} minutes.`,
      );
    progress('Waiting for the stack to work them off');
    await sleep(Math.min(5 * SECOND, 200 + waited / 10));
  }
}
