/** Puts a publication on a queue as a rule would, and takes messages off one as a mapping would. */
import { randomUUID } from 'node:crypto';
import { DeleteMessageBatchCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import type { Message } from '@aws-sdk/client-sqs';
import type { Rule } from '../aws/rules.js';
import { SQS } from '../aws/service-limits.js';
import { stamp } from '../formats/encodings.js';
import { envelopeFormat } from '../formats/index.js';
import type { Stack } from '../store/stack.js';

export function envelopeOf(
  { kind, partition, deviceType }: Omit<Rule, 'name' | 'filter'>,
  topic: string,
  bytes: Uint8Array | string,
  { id = randomUUID(), receivedAt = Date.now() }: { id?: string; receivedAt?: number } = {},
): Record<string, unknown> {
  const payload = Buffer.from(bytes).toString('base64');
  return stamp(envelopeFormat, { kind, partition, deviceType, id, topic, receivedAt, payload });
}

/** Receives one batch. What `remove` is not given comes again after the visibility timeout. */
export async function receive(
  { queues }: Stack,
  queue: string,
  seconds: { WaitTimeSeconds: number; VisibilityTimeout: number },
): Promise<{ received: Message[]; remove: (done: Message[]) => Promise<void> }> {
  const QueueUrl = queues.url(queue);
  const { Messages: received = [] } = await queues.client.send(
    new ReceiveMessageCommand({
      QueueUrl,
      ...seconds,
      MaxNumberOfMessages: SQS.batchEntries,
      MessageSystemAttributeNames: ['SentTimestamp'],
    }),
  );
  async function remove(done: Message[]): Promise<void> {
    const Entries = done.map(({ ReceiptHandle }, i) => ({ Id: String(i), ReceiptHandle }));
    if (done.length > 0)
      await queues.client.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
  }
  return { received, remove };
}
