import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { queues } from '../../../lib/names.js';
import { client, nameIn, type Dispatch } from '../calls.js';
import type { Deployment } from '../template/deployment.js';
import { Fauxqs, type Queue } from './fauxqs.js';
import { QueueJournal, readSavedQueues, type JournalEntry } from './queue-journal.js';

export interface QueueDepth {
  readonly name: string;
  readonly ready: number;
  readonly inFlight: number;
  readonly delayed: number;
}

interface Postponements {
  Entries: { ReceiptHandle: string; VisibilityTimeout: number }[];
}

/** SQS and SNS. */
export class Queues {
  /** The queues of partitions that have left the template, in which an earlier run left messages. */
  readonly removed: string[] = [];
  /** By receipt, the seconds after which a function has asked to have a message again. */
  private readonly postponed = new Map<string, number>();
  private readonly fauxqs: Fauxqs;
  private journal?: QueueJournal;

  /** @param endpoint The origin of the queues' URLs. */
  constructor(endpoint: string) {
    this.fauxqs = new Fauxqs(endpoint, {
      onAdded: (queue, message) =>
        this.journal?.put({ queue: queue.name, deadLetters: deadLettersOf(queue), message }),
      onRemoved: ({ messageId }) => this.journal?.delete(messageId),
    });
  }

  /**
   * Every reply waits for the journal, a receive's too. Otherwise a gate could record verdicts for
   * a message that a crash then loses, and would take the device's resend for a duplicate.
   */
  readonly dispatch: Dispatch = async (call) => {
    if (call.action === 'ChangeMessageVisibilityBatch' && call.caller.type === 'function') {
      for (const { ReceiptHandle, VisibilityTimeout } of (call.input as Postponements).Entries)
        this.postponed.set(ReceiptHandle, VisibilityTimeout);
    }
    const reply = await this.fauxqs.answer(call);
    await this.journal?.flush();
    return reply;
  };

  /** Creates the deployment's queues, topics and subscriptions. */
  async create(deployment: Deployment): Promise<void> {
    const sqs = client(this.dispatch, 'sqs');
    const sns = client(this.dispatch, 'sns');
    for (const { ref, properties } of deployment.ofType('AWS::SQS::Queue')) {
      const Attributes = Object.fromEntries(asText(properties));
      await sqs('CreateQueue', { QueueName: nameIn(ref), Attributes });
    }
    for (const { ref } of deployment.ofType('AWS::SNS::Topic')) {
      await sns('CreateTopic', { Name: nameIn(ref) });
    }
    for (const { TopicArn, Protocol, Endpoint, ...rest } of deployment.all(
      'AWS::SNS::Subscription',
    )) {
      const attributes = asText(rest).flatMap(([key, value], i) => [
        [`Attributes.entry.${i + 1}.key`, key] as const,
        [`Attributes.entry.${i + 1}.value`, value] as const,
      ]);
      await sns('Subscribe', { TopicArn, Protocol, Endpoint, ...Object.fromEntries(attributes) });
    }
  }

  /** Brings back the messages that an earlier run left in a folder, and keeps all there from now on. */
  async keepIn(folder: string): Promise<void> {
    const savedFile = join(folder, 'queues.msgpack');
    const saved = readSavedQueues(savedFile);
    const { journal, entries } = await QueueJournal.open(join(folder, 'queues'));
    this.journal = journal;
    // After a crash just before the file was removed, a message is in both.
    const byId = new Map([...saved, ...entries].map((entry) => [entry.message.messageId, entry]));
    await this.restore([...byId.values()]);
    await journal.flush();
    rmSync(savedFile, { force: true });
  }

  /** Every queue at one instant. */
  depths(): QueueDepth[] {
    return this.fauxqs.store.listQueues().map((queue) => ({
      name: queue.name,
      ready: Number(queue.getAttribute('ApproximateNumberOfMessages')),
      inFlight: Number(queue.getAttribute('ApproximateNumberOfMessagesNotVisible')),
      delayed: Number(queue.getAttribute('ApproximateNumberOfMessagesDelayed')),
    }));
  }

  /** For how many seconds a function has postponed this delivery, if it has. It is told once. */
  takePostponement(receipt = ''): number | undefined {
    const seconds = this.postponed.get(receipt);
    this.postponed.delete(receipt);
    return seconds;
  }

  /** Also ends every long poll. */
  async close(): Promise<void> {
    this.fauxqs.store.shutdown();
    await this.journal?.close();
  }

  /**
   * A message keeps its id and time, by which a gate knows a bare payload that it has seen. Its
   * receives are counted afresh. Those of a queue that has left the template become dead letters,
   * except that a partition's queue is made again, to be emptied as a deployment would.
   */
  private async restore(entries: readonly JournalEntry[]): Promise<void> {
    const { store } = this.fauxqs;
    for (const { queue, deadLetters, message } of entries) {
      const isKept = store.getQueueByName(queue) !== undefined || queues.isOfPartition(queue);
      const QueueName = isKept ? queue : (deadLetters ?? queue);
      if (!store.getQueueByName(QueueName)) {
        await client(this.dispatch, 'sqs')('CreateQueue', { QueueName });
        if (isKept) this.removed.push(QueueName);
      }
      store.getQueueByName(QueueName)?.enqueue({ ...message, approximateReceiveCount: 0 });
    }
  }
}

function deadLettersOf({ attributes }: Queue): string | null {
  const policy = JSON.parse(attributes.RedrivePolicy || '{}') as { deadLetterTargetArn?: string };
  return policy.deadLetterTargetArn ? nameIn(policy.deadLetterTargetArn) : null;
}

/** Both services take attributes as text, with policies in JSON. */
function asText(attributes: object): [string, string][] {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]);
}
