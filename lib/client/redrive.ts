import type { Message } from '@aws-sdk/client-sqs';
import type { Outgoing } from '../aws/queues.js';
import { allRules } from '../aws/rules.js';
import type { Stack } from '../store/stack.js';
import { typeConfigs, typeOfPartition } from '../config/by-type.js';
import type { WeirConfig } from '../config/config.js';
import { parseObject } from '../formats/encodings.js';
import { DEFAULT_TYPE, queues, type SharedQueue } from '../names.js';
import { livePartition } from '../store/store-messages.js';
import { shardQueue } from '../store/shards/packing.js';
import { envelopeOf, receive } from './messages.js';

const SHARED_QUEUES = new Map<unknown, SharedQueue>([
  ['facts', 'facts'],
  ['device-facts', 'facts'],
  ['overflow', 'overflow'],
  ['start', 'overflow'],
  ['subscribe', 'subscribe'],
  ['summary', 'deliveries'],
  ['timer', 'deliveries'],
  ['webhook', 'webhooks'],
]);

/** A queue's depth is an estimate, so a run may take this many more messages than it gave. */
const DEPTH_MARGIN = 1000;

export interface Redriven {
  readonly moved: number;
  /** Messages that stay in the dead-letter queue: not Weir's, of a removed device type, or refused by their queue. */
  readonly left: number;
}

/** Sends dead letters back to their queues. Each is deleted only once its queue has taken it. */
export async function redrive(
  stack: Stack,
  onProgress?: (moved: number) => void,
): Promise<Redriven> {
  const deadLetters = queues.shared(stack.config.weir.name, 'dead-letters');
  const left = new Set<string | undefined>();
  let moved = 0;

  // Bounded, since a message that fails again comes back here.
  for (let budget = (await stack.queues.depth(deadLetters)) + DEPTH_MARGIN; budget > 0;) {
    const { received, sent } = await moveBatch(stack, deadLetters, (letter) =>
      addressedToOrigin(stack.config.weir, letter),
    );
    if (received.length === 0) break;
    budget -= received.length;
    for (const letter of received) if (!sent.includes(letter)) left.add(letter.MessageId);
    moved += sent.length;
    onProgress?.(moved);
  }
  return { moved, left: left.size };
}

/** Sends on what one receive gives. A message with no address, or that its queue refuses, comes again in a minute. */
export async function moveBatch(
  stack: Stack,
  from: string,
  address: (message: Message) => Outgoing | undefined,
): Promise<Record<'received' | 'sent', Message[]>> {
  const { received, remove } = await receive(stack, from, {
    WaitTimeSeconds: 1,
    VisibilityTimeout: 60,
  });
  const addressed = received.flatMap((message) => {
    const outgoing = address(message);
    return outgoing ? [{ ...outgoing, message }] : [];
  });
  const unsent = await stack.queues.send(addressed);
  const sent = addressed.filter((outgoing) => !unsent.has(outgoing)).map(({ message }) => message);
  // One that cannot be deleted is moved again later, which is a harmless redelivery.
  await remove(sent);
  return { received, sent };
}

/** Nothing for a message that no queue of the stack may take. */
export function addressedToOrigin(config: WeirConfig, letter: Message): Outgoing | undefined {
  const fields = parseObject(letter.Body ?? '');
  const body = fields?.ruleName ? fromRuleFailure(config, fields, letter) : fields;
  if (!body) return undefined;

  if (body.kind === 'readings' || body.kind === 'store') {
    const queue = partitionQueue(config, body);
    return queue === undefined ? undefined : { queue, body };
  }
  if (body.kind === 'shard') {
    const ofType = typeConfigs(config).find(
      ({ type }) => type === (body.deviceType ?? DEFAULT_TYPE),
    );
    return ofType && { ...shardQueue(ofType, String(body.shard)), body };
  }
  const shared = SHARED_QUEUES.get(body.kind);
  return shared && { queue: queues.shared(config.name, shared), body };
}

/**
 * A message whose partition is gone takes another of its device type's. If the type is gone too, no
 * gate may judge it, and it waits for the type's return. What was accepted needs no gate to be stored.
 */
function partitionQueue(config: WeirConfig, body: Record<string, unknown>): string | undefined {
  const { kind, partitionName, partition = partitionName, deviceType = DEFAULT_TYPE } = body;
  const type = typeOfPartition(config, partition) ?? deviceType;
  const ofType = typeConfigs(config).find((other) => other.type === type);
  const live = livePartition(ofType ?? typeConfigs(config)[0], partition as string | undefined);
  if (kind === 'store') return queues.store(config.name, live);
  return ofType && queues.inbox(config.name, live);
}

/** A rule that could not reach its queue leaves IoT Core's own report, with the payload inside. */
function fromRuleFailure(
  config: WeirConfig,
  report: Record<string, unknown>,
  letter: Message,
): Record<string, unknown> | undefined {
  const rule = allRules(config).find(({ name }) => name === report.ruleName);
  if (!rule) return undefined;
  // As `topic()` gives it, should the report keep the prefix of Basic Ingest.
  const topic = String(report.topic).replace(`$aws/rules/${rule.name}/`, '');
  const payload = Buffer.from((report.base64OriginalPayload ?? '') as string, 'base64');
  const receivedAt = Number(letter.Attributes?.SentTimestamp);
  return envelopeOf(rule, topic, payload, { id: letter.MessageId, receivedAt });
}
