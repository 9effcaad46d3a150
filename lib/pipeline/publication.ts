import type { Holder } from '../aws/ledger.js';
import type { Envelope } from '../aws/messages.js';
import { sourceOf } from '../aws/quarantine.js';
import type { Config } from '../config/config.js';
import { hash53, shortHash } from '../hash.js';
import { readingsDecoder, type DecodedReading } from '../payloads/index.js';
import { isReading } from '../domain/reading.js';
import { MINUTE } from '../time.js';
import { payloadOf } from './envelope.js';

/** How far apart two copies of a reading that has an id but no time may arrive. */
const RESEND_WINDOW = 15 * MINUTE;

/**
 * What a gate takes on at once; a usual batch is one round. One device's verdicts then fit its
 * ledger item, and a round's ledgers leave time to act on their verdicts.
 */
const ROUND = { readings: 5000, devices: 1000 };

/** One MQTT message of readings, decoded. */
export interface Publication {
  readonly envelope: Envelope;
  readonly source: string;
  /** The partition that it was sent to. */
  readonly home: string;
  readonly arrivals: readonly Arrival[];
}

/** One reading of a publication, or one part of it that could not be read. */
export interface Arrival {
  readonly publication: Publication;
  readonly index: number;
  readonly input: DecodedReading;
  /** In whole milliseconds: by the device's clock, or the receive time where it sent none. */
  readonly time: number;
  /** The same for every copy of the reading that a device sends. */
  readonly print: number;
  /** How far another copy's `time` can be from this one's. */
  readonly slack: number;
}

export type PublicationReader = (envelope: Envelope) => Publication;

export function publicationReader(config: Config): PublicationReader {
  const decode = readingsDecoder(config);
  return (envelope) => {
    const { topic, receivedAt, partition: home = config.partitions[0].name } = envelope;
    const arrivals: Arrival[] = [];
    const publication = { envelope, source: sourceOf(envelope), home, arrivals };
    const inputs = decode({ payload: payloadOf(envelope), topic, partition: home, receivedAt });
    for (const [index, input] of inputs.entries()) {
      arrivals.push({
        publication,
        index,
        input,
        time: Math.floor(input.time ?? receivedAt),
        print: hash53(identity(input) ?? `${publication.source}-${index}`),
        slack: input.time === null && hasId(input) ? RESEND_WINDOW : 0,
      });
    }
    return publication;
  };
}

/**
 * What makes two readings the same one, where a resend can be told. The values are part of it:
 * a coarse clock or a reused id must not make a different reading vanish.
 */
function identity(input: DecodedReading): string | undefined {
  const { device, time } = input;
  if (!hasId(input) && (device === null || time === null)) return undefined;
  return isReading(input)
    ? JSON.stringify([device, time, input.id, input.values])
    : JSON.stringify([device, time, Buffer.from(input.payload).toString('base64')]);
}

function hasId(input: DecodedReading): boolean {
  return isReading(input) && input.id !== undefined;
}

/** Cuts a batch into rounds, oldest first. A publication stays whole, since its blocks follow from all of it. */
export function inRounds(publications: readonly Publication[]): Publication[][] {
  const rounds: Publication[][] = [];
  const devices = new Set<string | null>();
  let readings = Infinity;
  for (const publication of publications.toSorted(
    (a, b) => a.envelope.receivedAt - b.envelope.receivedAt,
  )) {
    const own = new Set(publication.arrivals.map(({ input }) => input.device));
    const added = [...own].filter((device) => !devices.has(device)).length;
    readings += publication.arrivals.length;
    if (readings > ROUND.readings || devices.size + added > ROUND.devices) {
      rounds.push([]);
      devices.clear();
      readings = publication.arrivals.length;
    }
    rounds[rounds.length - 1].push(publication);
    for (const device of own) devices.add(device);
  }
  return rounds;
}

/** Splits arrivals by the ledger that records their verdicts. */
export function byLedger(
  publications: readonly Publication[],
): { holder: Holder; arrivals: Arrival[] }[] {
  const ledgers = new Map<string, { holder: Holder; arrivals: Arrival[] }>();
  for (const { arrivals } of publications) {
    // Named for its content, so that a resend of readings with ids finds the same ledger.
    const anonymous = arrivals.filter(({ input }) => input.device === null);
    const publication = shortHash(anonymous.map(({ print }) => print).join());
    for (const arrival of arrivals) {
      const { device } = arrival.input;
      const holder = device === null ? { publication } : { device };
      const key = device === null ? publication : `"${device}`;
      const ledger = ledgers.get(key) ?? { holder, arrivals: [] };
      ledger.arrivals.push(arrival);
      ledgers.set(key, ledger);
    }
  }
  return [...ledgers.values()];
}
