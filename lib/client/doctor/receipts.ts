import { DeleteMessageBatchCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { SQS } from '../../aws/service-limits.js';
import type { Stack } from '../../store/stack.js';
import type { Receipt } from '../../model/probe.js';
import { parseObject } from '../../formats/encodings.js';
import { queues } from '../../names.js';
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
    const { client } = this.stack.queues;
    const QueueUrl = this.stack.queues.url(queues.shared(this.stack.config.weir.name, 'receipts'));
    const receive = new ReceiveMessageCommand({
      QueueUrl,
      MaxNumberOfMessages: SQS.batchEntries,
      WaitTimeSeconds: waitSeconds,
      // Short, so that another run soon has its own back.
      VisibilityTimeout: 1,
    });
    const { Messages = [] } = await calling('sqs:ReceiveMessage', client.send(receive));

    let added = 0;
    const Entries = Messages.flatMap(({ Body = '', ReceiptHandle }, i) => {
      const receipt = parseObject(Body) as Receipt | undefined;
      const own = this.byProbe.get(receipt?.probe);
      if (!receipt || !own) return [];
      if (!own.some(({ queue }) => queue === receipt.queue)) {
        own.push(receipt);
        added++;
      }
      return { Id: String(i), ReceiptHandle };
    });
    if (Entries.length > 0) {
      // One that cannot be deleted expires within minutes.
      await client.send(new DeleteMessageBatchCommand({ QueueUrl, Entries })).catch(() => null);
    }
    return added;
  }
}
