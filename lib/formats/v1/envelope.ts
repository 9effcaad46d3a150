import * as z from 'zod';
import { text } from '../fields.js';
import type { Codec } from '../format.js';

const kind = z.enum(['readings', 'facts', 'subscribe']);
const textIfAny = text.optional().catch(undefined);

/** A field of the wrong type counts as missing, so that the payload still gets its verdict. */
const queued = z.object({
  kind: kind.optional(),
  partition: textIfAny,
  /** What an IoT rule calls `partition`. */
  partitionName: textIfAny,
  deviceType: textIfAny,
  id: textIfAny,
  topic: textIfAny,
  receivedAt: z.int().optional().catch(undefined),
  payload: textIfAny,
});

export const envelopeV1: Codec<Omit<z.infer<typeof queued>, 'partitionName'>, object> = {
  read(stored) {
    const { partitionName, ...fields } = queued.parse(stored);
    return partitionName === undefined ? fields : { ...fields, partition: partitionName };
  },
  write: (envelope) => envelope,
};
