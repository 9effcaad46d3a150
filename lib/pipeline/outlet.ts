import { OUTLET_PARTITION_ATTRIBUTE } from '../aws/environment.js';
import { FORMAT_VERSION, type Block, type Versioned } from '../aws/messages.js';
import type { Notifier } from '../aws/notifier.js';
import { messageJson } from '../aws/queues.js';
import { readingsOf, type StoredReading } from '../aws/readings.js';
import { SNS } from '../aws/service-limits.js';
import { chunksBySize } from '../collections.js';

/** What a Lambda function or queue attached to a partition receives, at least once. */
export interface AcceptedReadings extends Versioned {
  readonly kind: 'accepted';
  readonly partition: string;
  readonly readings: readonly StoredReading[];
}

/** Passes on stored blocks, all of one partition. */
export type Outlet = (partition: string, blocks: readonly Block[]) => Promise<void>;

export function topicOutlet(notifier: Notifier, topicArn: string): Outlet {
  const sizeOf = (reading: StoredReading): number => Buffer.byteLength(messageJson(reading)) + 1;
  return async (partition, blocks) => {
    const limit = { bytes: SNS.messageBytes - 4096 };
    for (const readings of chunksBySize(blocks.flatMap(readingsOf), sizeOf, limit)) {
      const body: AcceptedReadings = { v: FORMAT_VERSION, kind: 'accepted', partition, readings };
      await notifier.publish(topicArn, body, { [OUTLET_PARTITION_ATTRIBUTE]: partition });
    }
  };
}
