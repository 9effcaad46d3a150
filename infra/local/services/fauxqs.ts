/**
 * fauxqs's stores and actions, without its HTTP server, which would be a second, unguarded port and a
 * second hop for every call. It exports neither, so package.json names one exact version.
 */
import { readdirSync } from 'node:fs';
import type { BuildAppOptions } from 'fauxqs';
import { SQS } from '../../../lib/aws/service-limits.js';
import { lowerFirst, nameIn, queueUrl, refusal, REGION, type Call, type Reply } from '../calls.js';

type Stores = NonNullable<BuildAppOptions['stores']>;
export type Queue = ReturnType<Stores['sqsStore']['createQueue']>;
export type QueuedMessage = Queue['messages'][number];

type Action = (input: object, ...storesAndRequest: object[]) => Promise<Reply['body']>;

export interface QueueListener {
  /** A message has been sent, delivered by a topic, or moved here as a dead letter. */
  onAdded(queue: Queue, message: QueuedMessage): void;
  onRemoved(message: QueuedMessage): void;
}

const fileOf = (path: string): URL => new URL(path, import.meta.resolve('fauxqs'));

async function load<Exports>(path: string): Promise<Exports> {
  return (await import(fileOf(path).href)) as Exports;
}

/** By their names, which are those of the API with a small first letter. */
async function actionsIn(folder: string): Promise<Map<string, Action>> {
  const files = readdirSync(fileOf(folder)).filter((file) => file.endsWith('.js'));
  const modules = await Promise.all(
    files.map((file) => load<Record<string, Action>>(folder + file)),
  );
  return new Map(modules.flatMap((own) => Object.entries(own)));
}

const { SqsStore } = await load<{ SqsStore: new () => Stores['sqsStore'] }>('sqs/sqsStore.js');
const { SnsStore } = await load<{ SnsStore: new () => Stores['snsStore'] }>('sns/snsStore.js');
const ACTIONS = { sqs: await actionsIn('sqs/actions/'), sns: await actionsIn('sns/actions/') };

export class Fauxqs {
  readonly store = Object.assign(new SqsStore(), { region: REGION });
  private readonly topics = Object.assign(new SnsStore(), { region: REGION });

  /** @param endpoint The origin of the queues' URLs. */
  constructor(
    private readonly endpoint: string,
    listener: QueueListener,
  ) {
    const { store } = this;
    const [create, remove] = [store.createQueue.bind(store), store.deleteQueue.bind(store)];
    store.buildQueueUrl = (name) => queueUrl(endpoint, name);
    store.createQueue = (...settings) => watched(withWholeGroups(create(...settings)), listener);
    store.deleteQueue = (url) => {
      store.getQueue(url)?.purge();
      return remove(url);
    };
  }

  /** A queue's name will do for its URL. */
  async answer({ service, action, input }: Call<{ QueueUrl?: string }>): Promise<Reply> {
    const run = ACTIONS[service as 'sqs' | 'sns'].get(lowerFirst(action));
    if (!run) return refusal(service, 'InvalidAction', `${action} is not emulated`);
    const QueueUrl = input.QueueUrl && queueUrl(this.endpoint, nameIn(input.QueueUrl));
    const request = { headers: {} };
    try {
      const body = await (service === 'sns'
        ? run(input, this.topics, this.store, request)
        : run({ ...input, QueueUrl }, this.store, request));
      return { status: 200, body };
    } catch (error) {
      const { code, message, statusCode } = error as Error & { code: string; statusCode?: number };
      if (statusCode === undefined) throw error;
      return refusal(service, code, message, statusCode);
    }
  }
}

/** A receive from a FIFO queue gets as many of a group's messages as fit, in order. fauxqs gives one of each group. */
function withWholeGroups(queue: Queue): Queue {
  if (!queue.isFifo()) return queue;
  const dequeue = queue.dequeue.bind(queue);
  queue.dequeue = (most, ...settings) => {
    queue.processTimers();
    // Messages that come back are put at the front one by one, which reverses them.
    for (const group of queue.fifoMessages.values())
      group.unshift(...group.splice(0, SQS.batchEntries).sort(inOrderOfSending));
    const received: ReturnType<Queue['dequeue']> = [];
    const inFlight = new Map<string, number>();
    while (received.length < most) {
      const next = dequeue(1, ...settings).at(0);
      if (!next) break;
      received.push(next);
      const group = queue.inflightMessages.get(next.ReceiptHandle)?.message.messageGroupId ?? '';
      inFlight.set(group, (inFlight.get(group) ?? 0) + 1);
      queue.fifoLockedGroups.delete(group);
    }
    for (const [group, count] of inFlight) queue.fifoLockedGroups.set(group, count);
    return received;
  };
  return queue;
}

function inOrderOfSending(a: QueuedMessage, b: QueuedMessage): number {
  return a.sentTimestamp - b.sentTimestamp || Number(a.sequenceNumber) - Number(b.sequenceNumber);
}

/** Reports each change to what the queue holds, as it happens. fauxqs has no hook for them all. */
function watched(queue: Queue, listener: QueueListener): Queue {
  const enqueue = queue.enqueue.bind(queue);
  const deleteMessage = queue.deleteMessage.bind(queue);
  const purge = queue.purge.bind(queue);
  queue.enqueue = (message) => {
    listener.onAdded(queue, message);
    enqueue(message);
  };
  queue.deleteMessage = (receipt) => {
    const received = queue.inflightMessages.get(receipt);
    if (received) listener.onRemoved(received.message);
    return deleteMessage(receipt);
  };
  queue.purge = () => {
    const { ready, delayed, inflight } = queue.inspectMessages();
    const all = [...ready, ...delayed, ...inflight.map(({ message }) => message)];
    for (const message of all) listener.onRemoved(message);
    purge();
  };
  return queue;
}
