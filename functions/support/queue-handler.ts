import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { METRICS } from '../../lib/aws/metrics.js';
import type { Postponed } from '../../lib/aws/queues.js';
import { nameIn } from '../../lib/names.js';
import type { QueuedMessage, QueueInvocation, Stage } from '../../lib/run/batch.js';
import type { Stack } from '../../lib/store/stack.js';
import { observed, type Handler } from './observe.js';

export type QueueHandler = Handler<SQSEvent>;

/** Runs a stage on SQS batches. A message is deleted only if the stage names it as finished. */
export function queueHandler({ config, queues }: Stack, stage: Stage): QueueHandler {
  return observed(config.weir.name, async ({ Records }, observer): Promise<SQSBatchResponse> => {
    const postponed: Postponed[] = [];
    const invocation: QueueInvocation = {
      ...observer,
      postpone: ({ queue, receipt }, seconds) => void postponed.push({ queue, receipt, seconds }),
    };
    const messages = Records.map(toMessage);
    const done = new Set(
      await stage(messages, invocation).catch((error: unknown) => {
        invocation.warn('Handing the whole batch back to its queue', error);
        return [];
      }),
    );
    await queues.postpone(postponed).catch((error: unknown) => {
      invocation.warn('Some postponed messages will come again late', error);
    });
    const unfinished = messages.filter((message) => !done.has(message));
    const retried = unfinished.length - postponed.length;
    if (retried > 0) invocation.count(METRICS.retried, retried);
    return { batchItemFailures: unfinished.map(({ id }) => ({ itemIdentifier: id })) };
  });
}

function toMessage(record: SQSRecord): QueuedMessage {
  const { messageId, receiptHandle, body, eventSourceARN, attributes } = record;
  return {
    id: messageId,
    body,
    queue: nameIn(eventSourceARN),
    sentAt: Number(attributes.SentTimestamp),
    receives: Number(attributes.ApproximateReceiveCount),
    receipt: receiptHandle,
  };
}
