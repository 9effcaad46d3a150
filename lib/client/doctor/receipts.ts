import type { Stack } from '../../store/stack.js';
import type { Receipt } from '../../model/probe.js';
import { parseObject } from '../../formats/encodings.js';
import { queues } from '../../names.js';
import { receive } from '../messages.js';
import { calling } from './diagnosis.js';

/** Gathers the receipts of one run's probes, and leaves those of any other run on the queue. */
export class Receipts {
  private readonly byProbe = new Map<unknown, Receipt[]>();

  constructor(private readonly stack: Stack) {}

  /** @returns The list to which that probe's receipts will be added. */
  expect(probe: string): readonly Receipt[] {
    const receipts: Receipt[] = [];
    this.byProbe.set(probe, receipts);
    return receipts;
  }

  /** Reads until `isDone`, or until the time has come and no more are waiting. */
  async gather(until: number, isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      const isLate = Date.now() >= until;
      if ((await this.read(1)) === 0 && isLate) return;
    }
  }

  /** @returns How many new receipts came. */
  async read(waitSeconds: number): Promise<number> {
    const queue = queues.shared(this.stack.config.weir.name, 'receipts');
    // The timeout is short, so that another run soon has its receipts back.
    const receiving = receive(this.stack, queue, {
      WaitTimeSeconds: waitSeconds,
      VisibilityTimeout: 1,
    });
    const { received, remove } = await calling('sqs:ReceiveMessage', receiving);

    let added = 0;
    const ours = received.filter(({ Body = '' }) => {
      const receipt = parseObject(Body) as Receipt | undefined;
      const known = this.byProbe.get(receipt?.probe);
      if (receipt && known?.every((other) => other.queue !== receipt.queue)) {
        known.push(receipt);
        added++;
      }
      return known !== undefined;
    });
    // One that cannot be deleted expires within minutes.
    await remove(ours).catch(() => undefined);
    return added;
  }
}
