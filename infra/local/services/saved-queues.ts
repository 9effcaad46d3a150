import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { decodeMulti, encode } from '@msgpack/msgpack';
import { SQS } from '../../../lib/aws/service-limits.js';
import { messageOf, WeirError } from '../../../lib/errors.js';
import { client, nameIn } from '../calls.js';
import type { QueuedMessage, Queues } from './queues.js';

const VERSION = 1;

interface SavedQueue {
  readonly v: typeof VERSION;
  readonly name: string;
  readonly deadLetters: string | null;
  readonly messages: readonly QueuedMessage[];
}

/** Writes every queued message to `path`, since fauxqs keeps them only in memory. */
export async function saveQueues(queues: Queues, path: string): Promise<void> {
  const saved: Uint8Array[] = [];
  for (const { name } of await queues.depths()) {
    const { attributes, messages } = await queues.peek(name);
    if (messages.length === 0) continue;
    const policy = JSON.parse(attributes.RedrivePolicy ?? '{}') as { deadLetterTargetArn?: string };
    const deadLetters = policy.deadLetterTargetArn ? nameIn(policy.deadLetterTargetArn) : null;
    saved.push(encode({ v: VERSION, name, deadLetters, messages } satisfies SavedQueue));
  }
  writeFileSync(`${path}.new`, Buffer.concat(saved), { flush: true });
  renameSync(`${path}.new`, path);
}

/**
 * Sends the saved messages again. The file stays until the next save, so a crash repeats them
 * and does not lose them. Those of a queue that has left the template become dead letters.
 */
export async function restoreQueues(queues: Queues, path: string): Promise<void> {
  const sqs = client(queues.dispatch, 'sqs');
  const existing = new Set((await queues.depths()).map(({ name }) => name));
  for (const { name, deadLetters, messages } of readSaved(path)) {
    const QueueName = existing.has(name) ? name : (deadLetters ?? name);
    const { QueueUrl } = await sqs<{ QueueUrl: string }>('CreateQueue', { QueueName });
    for (const { body, messageAttributes, delayUntil = 0 } of messages) {
      const remaining = Math.ceil((delayUntil - Date.now()) / 1000);
      await sqs('SendMessage', {
        QueueUrl,
        MessageBody: body,
        MessageAttributes: messageAttributes,
        DelaySeconds: Math.min(Math.max(remaining, 0), SQS.maxDelaySeconds),
      });
    }
  }
}

function readSaved(path: string): SavedQueue[] {
  if (!existsSync(path)) return [];
  try {
    const saved = [...decodeMulti(readFileSync(path))] as SavedQueue[];
    if (saved.some(({ v }) => v !== VERSION)) throw new Error('its format is not known');
    return saved;
  } catch (error) {
    throw new WeirError(
      `The queued messages in ${path} cannot be read: ${messageOf(error)}. ` +
        'Move the file away to start without them.',
    );
  }
}
