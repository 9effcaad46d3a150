import { WeirError } from '../../lib/errors.js';
import { command } from '../command.js';
import { open, STACK } from '../connect.js';
import { count, counted, printResult, progress } from '../terminal.js';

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
