import { chunksBySize, groupBy } from '../collections.js';
import { messageJson } from '../formats/encodings.js';
import { PUBLISHED_VERSIONS, type AcceptedReadings } from '../formats/published.js';
import { asStored, type StoredReading, type OutgoingReading } from '../model/stored-reading.js';
import { OUTLET_ATTRIBUTES } from './environment.js';
import type { Notifier } from './notifier.js';
import { SNS } from './service-limits.js';

/** Passes stored readings, all of one partition, on to whatever users have attached. */
export type Outlet = (
  from: { readonly type: string; readonly partition: string },
  readings: readonly OutgoingReading[],
  deadline: { hasTime(): boolean },
) => Promise<void>;

/** Publishes stored readings to the SNS topic that users attach their functions and queues to. */
export function topicOutlet(notifier: Notifier, topicArn: string): Outlet {
  const sizeOf = (reading: StoredReading): number => Buffer.byteLength(messageJson(reading)) + 1;
  return async ({ type, partition }, outgoing) => {
    const parts = [...groupBy(outgoing, ({ units }) => JSON.stringify(units ?? {}))].flatMap(
      ([json, same]) => {
        const limit = { bytes: SNS.messageBytes - 4096 - Buffer.byteLength(json) };
        return chunksBySize(same.map(asStored), sizeOf, limit).map((readings) => ({
          units: same[0].units,
          readings,
        }));
      },
    );
    for (const part of parts) {
      const body: AcceptedReadings = {
        v: PUBLISHED_VERSIONS.acceptedReadings,
        kind: 'accepted',
        type,
        partition,
        ...part,
      };
      await notifier.publish(topicArn, body, {
        [OUTLET_ATTRIBUTES.types]: [type],
        [OUTLET_ATTRIBUTES.partitions]: [partition],
      });
    }
  };
}
