import {
  ChangeMessageVisibilityBatchCommand,
  GetQueueAttributesCommand,
  SendMessageBatchCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import pMap from 'p-map';
import { chunks, chunksBySize, groupBy } from '../collections.js';
import { WeirError } from '../errors.js';
import { messageJson } from '../formats/encodings.js';
import { shortHash } from '../hash.js';
import { sum } from '../maths/numbers.js';
import { uniqueId } from '../formats/keys.js';
import { SQS } from './service-limits.js';

const CONCURRENCY = 8;

export interface Outgoing {
  /** A queue of this Weir by name (lib/names.ts), or any other by URL. */
  readonly queue: string;
  /** Sent as JSON. */
  readonly body: object;
  readonly delaySeconds?: number;
  /** Whose it is. The queue serves other tenants before one that has a backlog. */
  readonly tenant?: string;
  /** For a FIFO queue, which gives a group's messages in order to one reader at a time. */
  readonly group?: string;
}

/** A received message that is to come again sooner than its queue would bring it. */
export interface Postponed {
  readonly queue: string;
  readonly receipt: string;
  readonly seconds: number;
}

/** Sends messages to queues, in as few calls as the service allows. */
export class Queues {
  constructor(
    readonly client: SQSClient,
    private readonly urlPrefix: string,
  ) {}

  url(queue: string): string {
    return queue.includes('/') ? queue : this.urlPrefix + queue;
  }

  /** An estimate of the messages that wait or are being worked on. */
  async depth(queue: string): Promise<number> {
    const { Attributes = {} } = await this.client.send(
      new GetQueueAttributesCommand({
        QueueUrl: this.url(queue),
        AttributeNames: ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'],
      }),
    );
    return sum(Object.values(Attributes).map(Number));
  }

  /**
   * A message counts as sent only when SQS lists it as successful, since a batch call answers 200
   * with some of its entries failed.
   *
   * @returns The messages that were not sent, each with its cause. It never throws.
   */
  async send<T extends Outgoing>(messages: readonly T[]): Promise<Map<T, unknown>> {
    const unsent = new Map<T, unknown>();
    const entries = messages.map((message) => ({ message, json: messageJson(message.body) }));
    const batches = [...groupBy(entries, ({ message }) => message.queue).values()].flatMap((same) =>
      chunksBySize(same, ({ json }) => Buffer.byteLength(json), {
        bytes: SQS.messageBytes,
        count: SQS.batchEntries,
      }),
    );
    const sendBatch = async (batch: typeof entries): Promise<void> => {
      const { queue } = batch[0].message;
      const command = new SendMessageBatchCommand({
        QueueUrl: this.url(queue),
        Entries: batch.map(({ message, json }, i) => ({
          Id: String(i),
          MessageBody: json,
          DelaySeconds: message.delaySeconds,
          // On a standard queue this asks for fairness, not order. It must be short and ASCII.
          MessageGroupId: message.group ?? (message.tenant && shortHash(message.tenant)),
          MessageDeduplicationId: message.group && uniqueId(),
        })),
      });
      try {
        const { Successful = [], Failed = [] } = await this.client.send(command);
        for (const [i, { message }] of batch.entries()) {
          if (Successful.some(({ Id }) => Id === String(i))) continue;
          const code = Failed.find(({ Id }) => Id === String(i))?.Code ?? 'no answer';
          unsent.set(message, new WeirError(`Queue ${queue} did not take a message: ${code}`));
        }
      } catch (error) {
        for (const { message } of batch) unsent.set(message, error);
      }
    };
    await pMap(batches, sendBatch, { concurrency: CONCURRENCY });
    return unsent;
  }

  /** Like `send`, but throws if any message was not sent. */
  async sendAll(messages: readonly Outgoing[]): Promise<void> {
    for (const cause of (await this.send(messages)).values()) throw cause;
  }

  /** A message that SQS does not change only comes again later than was asked. */
  async postpone(messages: readonly Postponed[]): Promise<void> {
    const batches = [...groupBy(messages, ({ queue }) => queue).values()].flatMap((same) =>
      chunks(same, SQS.batchEntries),
    );
    const change = (batch: Postponed[]): Promise<unknown> =>
      this.client.send(
        new ChangeMessageVisibilityBatchCommand({
          QueueUrl: this.url(batch[0].queue),
          Entries: batch.map(({ receipt, seconds }, i) => ({
            Id: String(i),
            ReceiptHandle: receipt,
            VisibilityTimeout: seconds,
          })),
        }),
      );
    await pMap(batches, change, { concurrency: CONCURRENCY });
  }
}
