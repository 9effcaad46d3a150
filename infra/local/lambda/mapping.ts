import { setTimeout as sleep } from 'node:timers/promises';
import type { Message, ReceiveMessageResult } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse } from 'aws-lambda';
import type { LimitFunction } from 'p-limit';
import { LAMBDA, SQS } from '../../../lib/aws/service-limits.js';
import { chunks } from '../../../lib/collections.js';
import { client, nameIn, REGION, type Client, type Dispatch } from '../calls.js';
import { clockSetting } from '../clock.js';
import type { Queues } from '../services/queues.js';
import type { Deployment } from '../template/deployment.js';
import type { Functions } from './functions.js';
import type { Outcome } from './runtime.js';

export interface MappingProperties {
  EventSourceArn: string;
  FunctionName: string;
  BatchSize?: number;
  MaximumBatchingWindowInSeconds?: number;
  FunctionResponseTypes?: string[];
}

export interface Pace {
  /** The longest that a batch is gathered for, where the template allows longer. */
  readonly batchWindowSeconds: number;
  /** How soon a failed message comes back, in place of its queue's visibility timeout. */
  readonly retrySeconds: number;
  /** How many batches a function works on at once. */
  readonly concurrency: number;
}

/** The parts of a running local stack that invoke its functions. */
export interface Host {
  readonly deployment: Deployment;
  readonly functions: Functions;
  readonly queues: Queues;
  readonly dispatch: Dispatch;
}

const LONG_POLL_SECONDS = 20;
/** A drain waits for a message that a function has postponed, so the wait is cut to this. */
const LONGEST_POSTPONEMENT_SECONDS = 5;
const GATHER_MILLISECONDS = 25;
/** For this many batch windows, a batch that is not full waits for the running one to end. */
const PATIENCE_WINDOWS = 10;
/** Roughly what Lambda adds to each message in an event. */
const RECORD_OVERHEAD_BYTES = 700;

/** An event source mapping: feeds one queue to one function. */
export class Mapping {
  readonly queueName: string;
  /** How many batches it has handed to the function. */
  batches = 0;
  private readonly sqs: Client;
  /** Hastening a retry is this host's doing, so it is not done under the function's role. */
  private readonly hostSqs: Client;
  private readonly running = new Set<Promise<void>>();
  /** Received and not yet handed over. */
  private readonly gathered: Message[] = [];
  private stopped = false;

  constructor(
    private readonly properties: MappingProperties,
    private readonly pace: Pace & { readonly pollers: number },
    /** Shared by the mappings of one function. */
    private readonly slots: LimitFunction,
    private readonly host: Host,
  ) {
    this.queueName = nameIn(properties.EventSourceArn);
    const { name, role } = host.functions.find(properties.FunctionName);
    this.sqs = client(host.dispatch, 'sqs', { type: 'mapping', name, role });
    this.hostSqs = client(host.dispatch, 'sqs');
  }

  /** In place of `poll`: delivers one batch of what is waiting now, and gives its size. */
  async step(most?: number): Promise<number> {
    await this.fill(0, most);
    const batch = this.takeBatch();
    if (batch.length > 0) await this.deliver(batch);
    return batch.length;
  }

  /** Waits for the invocations in progress. Whatever else was received stays in its queue. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.running);
  }

  /** Delivers batches until it is stopped. */
  async poll(): Promise<void> {
    while (!this.stopped) {
      await this.gather();
      await new Promise<void>((onTaken) => {
        const run = this.slots(async () => {
          // More may have come during the wait for a slot.
          await this.fill(0);
          const batch = this.stopped ? [] : this.takeBatch();
          onTaken();
          if (batch.length > 0) await this.deliver(batch);
        }).finally(() => this.running.delete(run));
        this.running.add(run);
      });
    }
  }

  /** Waits for a message, and then for the batch's window. */
  private async gather(): Promise<void> {
    const { MaximumBatchingWindowInSeconds = 0 } = this.properties;
    const window = Math.min(MaximumBatchingWindowInSeconds, this.pace.batchWindowSeconds);
    while (!this.stopped && this.gathered.length === 0) {
      await this.receive(this.room(), LONG_POLL_SECONDS);
    }
    await this.fill(window);
    // Like Lambda, it scales out for a backlog or a slow function, and not for a trickle.
    if (this.running.size > 0 && this.room() > 0) {
      const patience = sleep(PATIENCE_WINDOWS * window * 1000, undefined, { ref: false });
      await Promise.race([...this.running, patience]);
    }
  }

  /** Takes messages until the batch is full, or the window has passed and none is waiting. */
  private async fill(windowSeconds: number, most = Infinity): Promise<void> {
    const closesAt = Date.now() + windowSeconds * 1000;
    while (!this.stopped && this.room(most) > 0) {
      const wanted = this.room(most);
      if ((await this.receive(wanted, 0)) === wanted) continue;
      if (Date.now() >= closesAt) return;
      await sleep(GATHER_MILLISECONDS);
    }
  }

  /** How many messages the next call may receive. */
  private room(most = Infinity): number {
    const { BatchSize = SQS.batchEntries } = this.properties;
    // Several pollers take turns, so that neighbouring messages go to different batches.
    return Math.min(
      Math.min(BatchSize, most) - this.gathered.length,
      Math.ceil(SQS.batchEntries / this.pace.pollers),
    );
  }

  private async receive(count: number, waitSeconds: number): Promise<number> {
    try {
      const { Messages = [] } = await this.sqs<ReceiveMessageResult>('ReceiveMessage', {
        QueueUrl: this.queueName,
        MaxNumberOfMessages: count,
        WaitTimeSeconds: waitSeconds,
        MessageSystemAttributeNames: ['All'],
      });
      this.gathered.push(...Messages);
      return Messages.length;
    } catch {
      // As on AWS, a mapping that cannot read its queue keeps trying.
      await sleep(GATHER_MILLISECONDS);
      return 0;
    }
  }

  /** As many messages as fit in one event. */
  private takeBatch(): Message[] {
    let bytes = 0;
    const firstOver = this.gathered.findIndex(({ Body = '' }) => {
      bytes += Buffer.byteLength(Body) + RECORD_OVERHEAD_BYTES;
      return bytes > LAMBDA.eventBytes;
    });
    return this.gathered.splice(0, firstOver < 0 ? this.gathered.length : firstOver);
  }

  private async deliver(messages: readonly Message[]): Promise<void> {
    this.batches++;
    const { EventSourceArn, FunctionName } = this.properties;
    const Records = messages.map((message) => toRecord(message, EventSourceArn));
    const outcome = await this.host.functions.invoke(FunctionName, { Records });
    const failed = this.failures(messages, outcome);
    const done = messages.filter((message) => !failed.includes(message));
    const QueueUrl = this.queueName;
    const sooner = ({ ReceiptHandle }: Message): object => {
      const asked = this.host.queues.takePostponement(ReceiptHandle);
      const longest = clockSetting() === undefined ? LONGEST_POSTPONEMENT_SECONDS : Infinity;
      const seconds = asked === undefined ? this.pace.retrySeconds : Math.min(asked, longest);
      return { VisibilityTimeout: seconds };
    };
    await Promise.allSettled([
      ...entriesFor(done).map((Entries) => this.sqs('DeleteMessageBatch', { QueueUrl, Entries })),
      ...entriesFor(failed, sooner).map((Entries) =>
        this.hostSqs('ChangeMessageVisibilityBatch', { QueueUrl, Entries }),
      ),
    ]);
  }

  private failures(messages: readonly Message[], { error, response }: Outcome): readonly Message[] {
    if (error !== undefined) return messages;
    if (!this.properties.FunctionResponseTypes?.includes('ReportBatchItemFailures')) return [];
    const reported = (response as Partial<SQSBatchResponse> | null)?.batchItemFailures ?? [];
    const ids = new Set<string | undefined>(reported.map((item) => item.itemIdentifier));
    const failed = messages.filter(({ MessageId }) => ids.has(MessageId));
    // Lambda fails the whole batch when it is told of a message that was not in it.
    return failed.length < ids.size ? messages : failed;
  }
}

function entriesFor(
  messages: readonly Message[],
  fieldsOf?: (message: Message) => object,
): object[][] {
  return chunks(messages, SQS.batchEntries).map((batch) =>
    batch.map((message, i) => ({
      Id: String(i),
      ReceiptHandle: message.ReceiptHandle,
      ...fieldsOf?.(message),
    })),
  );
}

function toRecord(message: Message, eventSourceARN: string): object {
  return {
    messageId: message.MessageId,
    receiptHandle: message.ReceiptHandle,
    body: message.Body,
    attributes: message.Attributes,
    eventSource: 'aws:sqs',
    eventSourceARN,
    awsRegion: REGION,
  };
}
