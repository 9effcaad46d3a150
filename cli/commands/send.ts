import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Stack } from '../../lib/client/index.js';
import { WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import { MINUTE, SECOND } from '../../lib/time.js';
import { addStackOptions, openTypeOf } from '../connect.js';
import { addTypeOption } from '../device-type.js';
import type { FileOptions } from '../../lib/ingest/files/read/index.js';
import { addFileOptions, FILES_HELP, openInputFile } from '../input-file.js';
import { rounds } from '../operator/rounds.js';
import { checkKnown, examples, integer } from '../options.js';
import { count, counted, note, print, printJson, progress } from '../terminal.js';

interface Flags extends FileOptions {
  batch: number;
  rate?: number;
  partition?: string;
  wait?: boolean;
  json?: boolean;
}

/** Rows that are grouped by device at a time. No device gets further ahead of another than this. */
const ROUND_ROWS = 1000;

const NOTES = `
Each device's rows go in order, on its own topic. A row that cannot be read is
sent too, and ends in the quarantine. Sending a file again stores nothing twice,
if its rows have a device and a time. For history, weir import is far quicker.`;

export function declareSend(program: Command): void {
  addFileOptions(addStackOptions(addTypeOption(program.command('send'))))
    .description("Publish a file's readings to a stack, as its devices would")
    .argument('<files...>', FILES_HELP)
    .option(
      '--batch <n>',
      'the most readings in a message',
      integer(1, LIMITS.readingsPerMessage),
      50,
    )
    .option('--rate <n>', 'the most readings a second (default: no limit)', integer(1))
    .option('--partition <name>', 'send all to one inbox (default: devices are spread over all)')
    .option(
      '--wait',
      'return once the stack has worked them off, and say if the warm-up still holds them',
    )
    .option('--json', 'print JSON')
    .addHelpText('after', NOTES)
    .addHelpText('after', examples('weir send readings.csv --wait'))
    .action(runSend);
}

async function runSend(paths: string[], flags: Flags, command: Command): Promise<void> {
  const stack = await openTypeOf(command);
  const { config } = stack;
  checkKnown(
    '--partition',
    flags.partition,
    config.partitions.map(({ name }) => name),
  );
  const { publisher, sender } = await import('../../lib/client/publish.js');
  const file = await openInputFile(paths, flags, config);
  const send = sender(config, publisher(stack), flags);

  const { backlog } = await import('../../lib/client/index.js');
  const before = await backlog(stack);
  const { rate = Infinity } = flags;
  const line = progress();
  const startedAt = Date.now();
  let sent = 0;
  for await (const rows of rounds(file.batches, () => Math.min(ROUND_ROWS, Math.ceil(rate / 4)))) {
    await sleep(Math.max(0, startedAt + (sent / rate) * SECOND - Date.now()));
    await send(rows);
    sent += rows.length;
    line.update(`${counted(sent, 'row')} sent`);
  }
  if (flags.wait) await waitFor(stack, () => line.update('Waiting for the stack to work them off'));
  line.done();
  const deadLetters = Math.max(0, (await backlog(stack)).deadLetters - before.deadLetters);
  if (flags.json) printJson({ sent, ...(deadLetters > 0 && { deadLetters }) });
  else print(`Sent ${counted(sent, 'row')} to ${config.weir.name}.`);
  if (deadLetters > 0) {
    throw new WeirError(
      `Meanwhile ${counted(deadLetters, 'message')} ended as dead letters, and their readings are not stored. The functions' log says why. Once that is mended, run \`weir redrive\`.`,
    );
  }
}

async function waitFor(stack: Stack, onWait: () => void): Promise<void> {
  const { status } = await import('../../lib/client/index.js');
  const wasWarmingUp = (await status(stack)).warmup !== null;
  await settle(stack, onWait);
  if (!wasWarmingUp) return;

  // The last exchange may have run before the last readings were held. The next may end the warm-up.
  await settle(stack, onWait);
  const { warmup } = await status(stack);
  if (!warmup) return;
  note(
    `The warm-up holds ${count(warmup.held)} of the ${counted(warmup.needed, 'reading')} that it needs, so none is judged yet. Send more, or end it with \`weir seed FILE\`.`,
  );
}

async function settle(stack: Stack, onWait: () => void): Promise<void> {
  const { hasSettled } = await import('../../lib/client/index.js');
  const minutes = 10 + 3 * stack.config.weir.deployment.exchangeMinutes;
  const since = Date.now();
  while (!(await hasSettled(stack, since))) {
    if (Date.now() - since > minutes * MINUTE) {
      throw new WeirError(
        `All rows were sent, but the stack is still busy after ${minutes} minutes.`,
      );
    }
    onWait();
    await sleep(Math.min(5 * SECOND, 200 + (Date.now() - since) / 10));
  }
}
