import type { LedgerOwner } from '../../domain/ledger.js';
import { shortHash } from '../../hash.js';
import type { Arrival, Publication } from '../publication.js';

/**
 * The most that a gate judges before it acts on the verdicts; a usual batch is one round. It keeps
 * one device's verdicts within a ledger item, and leaves time to act before the deadline.
 */
const ROUND = { readings: 5000, devices: 1000, values: 64_000 };

/** Cuts a batch into rounds, oldest first. A publication stays whole, since its blocks follow from all of it. */
export function inRounds(publications: readonly Publication[], variables: number): Publication[][] {
  // Any value may get a mark, so wide readings make smaller rounds.
  const mostReadings = Math.min(ROUND.readings, ROUND.values / variables);
  const rounds: Publication[][] = [];
  const devices = new Set<string | null>();
  let readings = 0;
  for (const publication of publications.toSorted(
    (a, b) => a.envelope.receivedAt - b.envelope.receivedAt,
  )) {
    const own = new Set(publication.arrivals.map(({ input }) => input.device));
    const added = [...own].filter((device) => !devices.has(device)).length;
    readings += publication.arrivals.length;
    const isFull = readings > mostReadings || devices.size + added > ROUND.devices;
    if (rounds.length === 0 || isFull) {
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
): { owner: LedgerOwner; arrivals: Arrival[] }[] {
  const ledgers = new Map<string, { owner: LedgerOwner; arrivals: Arrival[] }>();
  for (const { arrivals } of publications) {
    // Readings without a device share a ledger that is named for their content. A resend of
    // readings with ids then finds the same one.
    const anonymous = arrivals.filter(({ input }) => input.device === null);
    const publication = shortHash(anonymous.map(({ fingerprint }) => fingerprint).join());
    for (const arrival of arrivals) {
      const { device } = arrival.input;
      const owner = device === null ? { publication } : { device };
      const key = JSON.stringify(owner);
      const ledger = ledgers.get(key) ?? { owner, arrivals: [] };
      ledger.arrivals.push(arrival);
      ledgers.set(key, ledger);
    }
  }
  return [...ledgers.values()];
}
