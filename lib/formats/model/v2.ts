/** Version 2 of the snapshot and of the delta: version 1, and then the peers and the rare states. */
import * as z from 'zod';
import { list, text } from '../../model/fields.js';
import type { NextVersion } from '../format.js';
import { codecOf, number, record, singles, via } from './compact.js';
import { deltaV1, snapshotV1 } from './v1.js';

const peer = record({
  key: number,
  group: text,
  time: number.nullable(),
  interval: number,
  lastHeard: number,
  sensors: list(
    record({
      key: number,
      established: z.boolean(),
      low: number,
      high: number,
      resolution: number,
      longestRun: number,
      shifted: z.boolean(),
      level: number.nullable(),
      deviation: number.nullable(),
    }),
  ),
});

export const snapshotV2 = extended(
  snapshotV1,
  record({
    peers: list(peer),
    rareStates: list(record({ z: singles, visits: number, until: number })),
  }),
  () => ({ peers: [], rareStates: [] }),
);

export const deltaV2 = extended(
  deltaV1,
  record({
    peers: z.array(peer),
    excursions: z.array(record({ z: singles, since: number, until: number })),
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
