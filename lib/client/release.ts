import pMap from 'p-map';
import type { Stack } from '../aws/stack.js';
import type { Config } from '../config/config.js';
import { blocksOf } from '../domain/block.js';
import { payloadOf } from '../domain/envelope.js';
import { asRecorded } from '../domain/ledger.js';
import type { Quarantined } from '../domain/quarantined.js';
import { isReading, type Accepted, type Reading } from '../domain/reading.js';
import type { Gate } from '../gate/index.js';
import { readingsDecoder, type DecodedReading } from '../payloads/index.js';
import { uniqueId } from '../storage/keys.js';
import { modelReader } from '../storage/model.js';
import { storeMessages } from '../storage/store-messages.js';
import { Tally } from '../tally/tally.js';

const RELEASES_AT_ONCE = 8;

export type Released = { readonly id: string } & (
  | { readonly outcome: 'released' | 'already-released'; readonly partitions: string[] }
  | { readonly outcome: 'refused' | 'not-found'; readonly detail: string }
);

export interface ReleaseOptions {
  /** Store a reading even if the gate would reject it again. It must still be readable. */
  readonly force?: boolean;
  readonly onProgress?: (done: number) => void;
}

/**
 * Moves readings from the quarantine to a partition, judging them again unless forced. Releasing
 * twice stores once, and a release that was interrupted is completed by the next. The model does
 * not learn from released readings.
 */
export async function release(
  stack: Stack,
  ids: readonly string[],
  { force = false, onProgress }: ReleaseOptions = {},
): Promise<Released[]> {
  const { gate } = await modelReader(stack)();
  let done = 0;
  const releaseNext = (id: string): Promise<Released> =>
    releaseOne(stack, id, { gate, force }).finally(() => onProgress?.(++done));
  return pMap(new Set(ids), releaseNext, { concurrency: RELEASES_AT_ONCE });
}

interface Judge {
  readonly gate?: Gate;
  readonly force: boolean;
}

async function releaseOne(stack: Stack, id: string, judge: Judge): Promise<Released> {
  const entry = (await stack.quarantine.get([id])).at(0);
  if (!entry) return { id, outcome: 'not-found', detail: 'the quarantine has no such id' };
  const refused = (detail: string): Released => ({ id, outcome: 'refused', detail });
  const partitionsOf = (verdicts: readonly Accepted[]): string[] =>
    verdicts.map((v) => v.partition);
  if (entry.release?.done) {
    return { id, outcome: 'already-released', partitions: partitionsOf(entry.release.verdicts) };
  }
  if (entry.kind !== 'reading') return refused('only readings can be released');

  const inputs = readAgain(stack.config, entry);
  for (const input of inputs) if (!isReading(input)) return refused(input.detail);
  const readings = inputs.filter(isReading);

  let verdicts = entry.release?.verdicts;
  if (!verdicts) {
    const judged = judgeAgain(readings, entry.home, judge);
    if (typeof judged === 'string') return refused(judged);
    verdicts = judged;
    const claimed = await stack.quarantine.recordRelease(
      { ...entry, release: { verdicts, done: false } },
      uniqueId(),
    );
    // Another release claimed it first. Start again, and finish with the verdicts that it recorded.
    if (!claimed) return releaseOne(stack, id, judge);
    await countRelease(stack, entry, readings, verdicts);
  }
  await store(stack, entry, readings, verdicts);
  await stack.quarantine.recordRelease({ ...entry, release: { verdicts, done: true } });
  return { id, outcome: 'released', partitions: partitionsOf(verdicts) };
}

/** Under today's configuration, which may be able to read what yesterday's could not. */
function readAgain(config: Config, entry: Quarantined): DecodedReading[] {
  const { device, time, readingId, values, topic, receivedAt, home } = entry;
  if (!values) {
    const message = { payload: payloadOf(entry), topic, partition: home ?? '', receivedAt };
    return readingsDecoder(config)(message);
  }
  const known = new Map(Object.entries(values));
  const ordered = config.variables.map(({ name }) => known.get(name) ?? null);
  return [{ device, time, id: readingId, values: ordered }];
}

/** A device's history has moved on since, so none is used. @returns The verdicts, or why not. */
function judgeAgain(
  readings: readonly Reading[],
  home: string | null,
  { gate, force }: Judge,
): Accepted[] | string {
  if (!gate) return 'the warm-up has not ended, so there is no partition to choose yet';
  const verdicts: Accepted[] = [];
  for (const reading of readings) {
    const verdict = asRecorded(gate.judge(reading, home, null));
    if (verdict.verdict === 'accepted') {
      verdicts.push(verdict);
    } else if (force) {
      const partition = gate.route(reading, home);
      verdicts.push({ ...verdict, verdict: 'accepted', partition, reason: null, detail: null });
    } else {
      return verdict.detail;
    }
  }
  return verdicts;
}

function countRelease(
  stack: Stack,
  entry: Quarantined,
  readings: readonly Reading[],
  verdicts: readonly Accepted[],
): Promise<void> {
  const tally = new Tally(stack.config);
  tally.withdraw(entry);
  for (const [i, verdict] of verdicts.entries()) tally.add(verdict, readings[i].values);
  return stack.deltas.add([], {
    tally: tally.toData(),
    duplicates: 0,
    worstDevices: [],
    sample: [],
  });
}

function store(
  { config, queues }: Stack,
  { id, receivedAt }: Quarantined,
  readings: readonly Reading[],
  verdicts: readonly Accepted[],
): Promise<void> {
  const accepted = readings.map((reading, i) => ({
    reading,
    time: Math.floor(reading.time ?? receivedAt),
    verdict: verdicts[i],
  }));
  const blocks = blocksOf(config, { source: id, receivedAt }, accepted);
  const items = blocks.map((block) => ({ origin: id, partition: block.partition, block }));
  return queues.sendAll(storeMessages(config, items));
}
