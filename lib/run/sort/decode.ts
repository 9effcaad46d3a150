import type { Config } from '../../config/config.js';
import { messageIn, type Envelope } from '../../model/envelope.js';
import { isReading } from '../../model/reading.js';
import { LIMITS } from '../../limits.js';
import { readingsDecoder, type Birth } from '../../ingest/payloads/index.js';
import { quarantineId, sourceOf } from '../../formats/keys.js';
import { unjudgedRowMaker } from '../../store/rows.js';
import type { Item } from '../../store/shards/parcel.js';

/** Gives nothing for a message that is ignored, such as a protocol's housekeeping. */
export function itemDecoder(
  config: Config,
): (envelope: Envelope, births: readonly Birth[]) => Item[] {
  const decode = readingsDecoder(config);
  const makeRow = unjudgedRowMaker(config);
  return (envelope, births) => {
    const { receivedAt, topic, partition: home = config.partitions[0].name } = envelope;
    const source = sourceOf(envelope);
    return decode({ ...messageIn(envelope), partition: home, births }).map((input, index): Item => {
      const isTimed = input.time !== null;
      if (isReading(input)) {
        return {
          ...makeRow({ source, receivedAt, topic, home, index }, input),
          isTimed,
          given: input.inputFindings,
        };
      }
      const { device, reason, detail } = input;
      // A part of a message can outgrow the whole when it is written as JSON.
      const payload = Buffer.from(input.payload.subarray(0, LIMITS.payloadBytes + 1)).toString(
        'base64',
      );
      return {
        ...{ id: quarantineId(source, index), kind: 'reading', verdict: 'invalid', score: null },
        ...{
          topic,
          home,
          device,
          time: Math.floor(input.time ?? receivedAt),
          receivedAt,
          index,
          isTimed,
        },
        ...{ reason, detail, payload },
      };
    });
  };
}
