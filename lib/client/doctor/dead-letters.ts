import { count } from '../../model/wording.js';
import { queues } from '../../names.js';
import { calling, faultsOr, problem, type Diagnosis } from './diagnosis.js';
import type { Examination } from './examination.js';

export function checkDeadLetters({ stack, deadline }: Examination): Promise<Diagnosis[]> {
  const name = queues.shared(stack.config.weir.name, 'dead-letters');
  return deadline.each([{ name }], async () => {
    const depth = await calling('sqs:GetQueueAttributes', stack.queues.depth(name));
    return faultsOr('It is empty.', [
      depth > 0 &&
        problem(
          `Messages that Weir gave up on: ${count(depth)}.`,
          "Mend the cause, which the functions' log gives. Then run `weir redrive`, before they expire.",
        ),
    ]);
  });
}
