import { Duration } from 'aws-cdk-lib';
import { EventSourceMapping, type IFunction } from 'aws-cdk-lib/aws-lambda';
import { DeduplicationScope, FifoThroughputLimit, type Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { SQS } from '../lib/aws/service-limits.js';
import { EncryptedQueue } from './encryption.js';
import { CONSUMER_TIMEOUT } from './function.js';
import type { Shared } from './shared.js';

/** Lambda advises at least 6, so that a throttled batch is not handed out twice. */
const TIMEOUTS_UNTIL_VISIBLE = 6;

/** Enough for half an hour's outage. Sparkplug data that waits for its birth uses some of them too. */
const RECEIVES_UNTIL_DEAD = 10;

/** A hundred of Weir's own messages fit one event, and one invocation's time. */
const BATCH_SIZE = 100;

/** A failed message holds up its whole shard until it is visible again, so this is little above the gate's timeout. */
const SHARD_VISIBILITY = CONSUMER_TIMEOUT.plus(Duration.seconds(6));

/** A queue that one function works off, with its dead letters and its alarm. */
export class WorkQueue extends EncryptedQueue {
  /** @param queueName From lib/names.ts, by which the functions find the queue. */
  constructor(
    scope: Construct,
    id: string,
    private readonly shared: Shared,
    queueName: string,
    private readonly windowSeconds = shared.config.deployment.batchWindowSeconds,
  ) {
    super(scope, id, {
      queueName,
      visibilityTimeout: Duration.seconds(
        TIMEOUTS_UNTIL_VISIBLE * CONSUMER_TIMEOUT.toSeconds() + windowSeconds,
      ),
      retentionPeriod: Duration.days(SQS.maxRetentionDays / 2),
      deadLetterQueue: { queue: shared.deadLetters, maxReceiveCount: RECEIVES_UNTIL_DEAD },
    });
    shared.alarms.watchQueue(this, queueName);
  }

  /** Invokes `consumer` with the queue's messages. @param own Replaces those settings of `deployment`. */
  feed(
    consumer: IFunction,
    own: { batchSize?: number; maxConcurrency?: number } = {},
  ): EventSourceMapping {
    const { batchSize = BATCH_SIZE, maxConcurrency } = { ...this.shared.config.deployment, ...own };
    return new EventSourceMapping(this, 'Mapping', {
      target: consumer,
      eventSourceArn: this.queueArn,
      batchSize: this.windowSeconds > 0 ? batchSize : Math.min(batchSize, SQS.batchEntries),
      // Stated even when it is 0, so that an update from a longer window is sure to apply.
      maxBatchingWindow: Duration.seconds(this.windowSeconds),
      maxConcurrency,
      // Lambda can disable a mapping whose role loses the queue, as when an update changes its function.
      enabled: true,
      // Without this Lambda ignores the list of failures, and deletes the whole batch.
      reportBatchItemFailures: true,
    });
  }
}

/** Gives a gate its queue, which hands out a shard's messages in order, to one invocation at a time. */
export function addShardQueue(
  scope: Construct,
  { config, alarms }: Shared,
  queueName: string,
  gate: IFunction,
): [Queue, EventSourceMapping] {
  const props = {
    queueName,
    fifo: true,
    // Otherwise all the shards would share a limit of 300 calls a second.
    deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
    fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
    visibilityTimeout: SHARD_VISIBILITY,
    // A gate that cannot start makes no dead letters, so its messages wait here for as long as those would.
    retentionPeriod: Duration.days(SQS.maxRetentionDays),
  };
  const reason = "The gate itself moves a message that keeps failing to Weir's dead-letter queue.";
  const queue = new EncryptedQueue(scope, 'ShardQueue', props, reason);
  alarms.watchQueue(queue, queueName);
  const mapping = new EventSourceMapping(queue, 'Mapping', {
    target: gate,
    eventSourceArn: queue.queueArn,
    // A FIFO source allows no batching window, and no larger batch.
    batchSize: SQS.batchEntries,
    maxConcurrency: config.deployment.maxConcurrency,
    reportBatchItemFailures: true,
  });
  return [queue, mapping];
}
