/** Version 2 of the snapshot and of the delta: version 1, and then the peers and the rare states. */
import * as z from 'zod';
import { float, list, text } from '../../model/fields.js';
import type { NextVersion } from '../format.js';
import { codecOf, record, singles, via } from './compact.js';
import { deltaV1, snapshotV1 } from './v1.js';

const peer = record({
  key: float,
  group: text,
  time: float.nullable(),
  interval: float,
  lastHeard: float,
  sensors: list(
    record({
      key: float,
      established: z.boolean(),
      low: float,
      high: float,
      resolution: float,
      longestRun: float,
      shifted: z.boolean(),
      level: float.nullable(),
      deviation: float.nullable(),
    }),
  ),
});

export const snapshotV2 = extended(
  snapshotV1,
  record({
    peers: list(peer),
    rareStates: list(record({ z: singles, visits: float, until: float })),
  }),
  () => ({ peers: [], rareStates: [] }),
);

export const deltaV2 = extended(
  deltaV1,
  record({
    peers: z.array(peer),
    excursions: z.array(record({ z: singles, since: float, until: float })),
  }),
  () => ({ peers: [], excursions: [] }),
);

/** A version that stores the one before it whole, and then more fields. */
function extended<Previous, Added>(
  previous: z.ZodType<Previous>,
  added: z.ZodType<Added>,
  defaults: () => NoInfer<Added>,
): NextVersion<Previous, Previous & Added> {
  const both = via(
    z.tuple([previous, added]),
    (value: Previous & Added): [Previous, Added] => [value, value],
    ([earlier, later]) => ({ ...earlier, ...later }),
  );
  return { ...codecOf(both), upgrade: (value) => ({ ...value, ...defaults() }) };
}
