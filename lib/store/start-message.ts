import type { Outgoing } from '../aws/queues.js';
import type { StartMessage } from '../summaries/messages.js';
import { stamp } from '../formats/encodings.js';
import { startFormat } from '../formats/index.js';
import { queues } from '../names.js';

/** Has the Weir called `name` give a subscription the current values of its devices. */
export function startMessage(
  name: string,
  { subscriber, id }: Pick<StartMessage, 'subscriber' | 'id'>,
  at: number,
  part?: StartMessage['part'],
): Outgoing {
  return {
    queue: queues.shared(name, 'overflow'),
    tenant: subscriber,
    body: stamp(startFormat, { kind: 'start', subscriber, id, at, part }),
  };
}
