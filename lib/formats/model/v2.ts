/** Version 2 of the snapshot and of the delta: version 1, and then the peers and the rare states. */
import type { Codec, NextVersion } from '../format.js';
import { boolean, fixedList, list, nullable, number, record, singles, text } from './packing.js';
import { deltaV1, snapshotV1 } from './v1.js';

const peer = record({
  key: number,
  group: text,
  time: nullable(number),
  interval: number,
  lastHeard: number,
  sensors: fixedList(
    record({
      key: number,
      established: boolean,
      low: number,
      high: number,
      resolution: number,
      longestRun: number,
      shifted: boolean,
      level: nullable(number),
      deviation: nullable(number),
    }),
  ),
});

export const snapshotV2 = extended(
  snapshotV1,
  record({
    peers: fixedList(peer),
    rareStates: fixedList(record({ z: singles, visits: number, until: number })),
  }),
  () => ({ peers: [], rareStates: [] }),
);

export const deltaV2 = extended(
  deltaV1,
  record({
    peers: list(peer),
    excursions: list(record({ z: singles, since: number, until: number })),
  }),
  () => ({ peers: [], excursions: [] }),
);

/** A version that stores the one before it whole, and then more fields. */
function extended<Previous, Added>(
  previous: Codec<Previous>,
  added: Codec<Added>,
  defaults: () => NoInfer<Added>,
): NextVersion<Previous, Previous & Added> {
  const both = record({ previous, added });
  return {
    write: (value) => both.write({ previous: value, added: value }),
    read(stored) {
      const parts = both.read(stored);
      return { ...parts.previous, ...parts.added };
    },
    upgrade: (value) => ({ ...value, ...defaults() }),
  };
}
