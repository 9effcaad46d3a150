import { newHistory, type Gate, type Judgement } from '../gate/index.js';
import { recordable, type LedgerEntry } from '../aws/ledger-format.js';
import { entriesWithin, readHead, record, type DeviceState, type Holder } from '../aws/ledger.js';
import { backOff } from '../aws/retry.js';
import type { Table } from '../aws/table.js';
import { groupBy } from '../collections.js';
import { WeirError } from '../errors.js';
import { invalid, isReading, type Verdict } from '../domain/reading.js';
import type { Arrival } from './publication.js';

/** Every lost race is another gate's win, so a busy device's ledger always moves on. */
const ATTEMPTS = 10;

export interface RecordedVerdict {
  readonly arrival: Arrival;
  readonly entry: LedgerEntry;
}

/** A decision that was made just now, and not read back from the ledger. */
export interface NewVerdict extends RecordedVerdict {
  /** Absent for input that could not be read. */
  readonly judgement?: Judgement;
}

export interface Decided {
  readonly holder: Holder;
  readonly state: DeviceState;
  /** To be acted on: the fresh ones, and those that a redelivery has found recorded. */
  readonly decisions: readonly RecordedVerdict[];
  /** To be counted and learned from, which happens once. */
  readonly fresh: readonly NewVerdict[];
  /** Copies of readings that another publication brought, and sees to. */
  readonly duplicates: number;
}

/**
 * Gives each of one ledger's arrivals its verdict, and records the verdicts before anything is done
 * about them. A redelivery gets the recorded verdict, whatever the snapshot has become since.
 *
 * @param gate Absent during the warm-up, when only unreadable input is decided.
 */
export async function decide(
  table: Table,
  gate: Gate | undefined,
  holder: Holder,
  arrivals: readonly Arrival[],
): Promise<Decided> {
  const ordered = arrivals.toSorted((a, b) => a.time - b.time);
  const ranges = ordered.map(({ time, slack }) => [time - slack, time + slack] as const);
  const prints = new Set(ordered.map(({ print }) => print));
  const sources = new Set(ordered.map(({ publication }) => publication.source));
  const isRelated = ({ print, source }: LedgerEntry): boolean =>
    prints.has(print) || sources.has(source);

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const head = await readHead(table, holder);
    const related = await entriesWithin(table, head, ranges, isRelated);
    const { recorded, unseen } = recognise(ordered, related);
    const history = 'device' in holder ? (head.state.history ?? newHistory()) : null;
    let state: DeviceState = { ...head.state, history };

    const fresh = unseen.map((arrival): NewVerdict => {
      const { input, time, print, index, publication } = arrival;
      const judgement = isReading(input)
        ? gate?.judge({ ...input, time }, publication.home, history)
        : undefined;
      const verdict = recordable(isReading(input) ? (judgement as Judgement) : invalid(input));
      const entry = { time, print, source: publication.source, index, verdict, run: state.run };
      state = after(state, verdict, publication.envelope.receivedAt);
      return { arrival, entry, judgement };
    });

    const entries = fresh.map(({ entry }) => entry);
    if (entries.length === 0 || (await record(table, head, state, entries))) {
      const decisions = [...recorded, ...fresh];
      return { holder, state, decisions, fresh, duplicates: arrivals.length - decisions.length };
    }
    await backOff(attempt);
  }
  throw new WeirError(`Other gates kept writing the ledger of ${JSON.stringify(holder)}.`);
}

/** Sorts arrivals into those already decided, and those never seen. The rest are copies. */
function recognise(
  arrivals: readonly Arrival[],
  entries: readonly LedgerEntry[],
): { recorded: RecordedVerdict[]; unseen: Arrival[] } {
  const byPlace = new Map(entries.map((entry) => [`${entry.source}-${entry.index}`, entry]));
  const seen = groupBy<Pick<LedgerEntry, 'print' | 'time'>, number>(entries, ({ print }) => print);
  const recorded: RecordedVerdict[] = [];
  const unseen: Arrival[] = [];

  for (const arrival of arrivals) {
    const entry = byPlace.get(`${arrival.publication.source}-${arrival.index}`);
    const copies = seen.get(arrival.print) ?? [];
    if (entry) {
      recorded.push({ arrival, entry });
    } else if (!copies.some(({ time }) => Math.abs(time - arrival.time) <= arrival.slack)) {
      unseen.push(arrival);
      seen.set(arrival.print, [...copies, arrival]);
    }
  }
  return { recorded, unseen };
}

function after(state: DeviceState, { verdict, reason }: Verdict, receivedAt: number): DeviceState {
  return {
    ...state,
    [verdict]: state[verdict] + 1,
    run: verdict === 'accepted' ? 0 : state.run + 1,
    lastReason: verdict === 'accepted' ? state.lastReason : reason,
    lastSeen: Math.max(state.lastSeen, receivedAt),
  };
}
