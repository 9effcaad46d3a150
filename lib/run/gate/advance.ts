/** One step of one shard: from its checkpoint and its messages to the next checkpoint. */
import type { Outgoing } from '../../aws/queues.js';
import type { Stack } from '../../store/stack.js';
import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import { step, type Judging } from '../../engine/step.js';
import { encodeDelta } from '../../formats/model/index.js';
import { sum } from '../../maths/numbers.js';
import { queues } from '../../names.js';
import type { Invocation } from '../batch.js';
import { progressOf, tickOf } from '../exchange/uptime.js';
import { storeMessages } from '../../store/store-messages.js';
import type { Checkpoint } from '../../store/shards/checkpoint.js';
import { parcelReadings, parcelsOf, shardMessage } from '../../store/shards/packing.js';
import { type Item, type Parcel, type ShardMessage } from '../../store/shards/parcel.js';
import type { ShardFleet } from '../../store/shards/shard-fleet.js';
import { arrivalOf } from './arrivals.js';
import { withoutCopies, type Stores } from './copies.js';
import { unwatched, watchEarly } from './early-alarms.js';
import type { ModelInForce } from '../../store/model.js';
import { Outcomes } from './outcomes.js';
import type { Sampler } from './sampler.js';
import { settle } from './settle.js';

/** A step judges about this many full parcels. Any more are left for the next. */
const PARCELS_A_STEP = 10;

/** A queue can deliver a message again only until those of the next few batches have been taken. */
const TAKEN_IDS = 50;

export interface Received extends ShardMessage {
  readonly id: string;
  readonly sentAt: number;
}

export interface Advancing {
  readonly services: Stores & Pick<Stack, 'devices'>;
  readonly model: ModelInForce;
  readonly sample: Sampler;
  readonly invocation: Invocation;
  readonly messages: readonly Received[];
  /** A parcel that the sort sent by this time has waited long enough. */
  readonly settledUntil: number;
}

export interface Advanced {
  readonly changed: Pick<
    Checkpoint,
    'devices' | 'held' | 'hasUnwatched' | 'taken' | 'recent' | 'outbox'
  >;
  readonly outcomes: Outcomes;
}

/** It writes nothing. @returns Nothing if the checkpoint would stay as it is. */
export async function advance(
  checkpoint: Checkpoint,
  shard: string,
  advancing: Advancing,
): Promise<Advanced | undefined> {
  const { services, model, messages, settledUntil, sample } = advancing;
  const { config, gate, head } = model;
  const isWarmedUp = gate !== undefined;
  const now = Date.now();
  const untaken = untakenOf(messages, checkpoint);
  const arrived = untaken.flatMap(({ parcel, sentAt }) =>
    parcel ? { ...parcel, sortedAt: sentAt } : [],
  );
  const mostReadings = PARCELS_A_STEP * parcelReadings(config);
  const {
    due,
    held: waiting,
    damaged,
  } = settle([...checkpoint.held, ...arrived], {
    settledUntil: isWarmedUp ? settledUntil : null,
    mostReadings,
  });

  const fleet = await services.devices.fleetOf(
    checkpoint,
    new Set(due.flatMap(({ device }) => device ?? [])),
  );
  const kept = due.filter(
    ({ device, receivedAt }) =>
      device === null || receivedAt > (fleet.device(device).erasedAt ?? -Infinity),
  );
  const { fresh, recent } = await withoutCopies(services, kept, {
    fleet,
    recent: checkpoint.recent,
    now,
  });
  const judging = { setup: config, gate, learner: gate?.learner() };
  const { outcomes, failed } = judgeDevices(fleet, fresh, judging, advancing);
  const held = isWarmedUp
    ? waiting
    : watchEarly(model, fleet, waiting, { settledUntil, mostReadings });
  const hasUnwatched = !isWarmedUp && unwatched(config, held).length > 0;

  // A device whose reading is still held has been heard.
  const sortedUntil = Math.max(...messages.map((own) => own.sortedUntil ?? 0));
  const until = held.reduce((so, { receivedFrom }) => Math.min(so, receivedFrom), sortedUntil);
  if (until > 0) fleet.report(step(fleet, [tickOf(head, until)], judging).incidents);
  const work = untaken.length + due.length + damaged.length + [...fleet.opened()].length;
  if (work === 0 && held === waiting && hasUnwatched === !!checkpoint.hasUnwatched)
    return undefined;

  const { devices, messages: health, incidents, joined } = fleet.close(now);
  const update = {
    tally: outcomes.tally.toData(),
    duplicates: kept.length - fresh.length,
    ignored: sum(untaken.map(({ ignored = 0 }) => ignored)),
    progress: progressOf(due),
    worstDevices: outcomes.worstDevices,
    sample: sample(outcomes.steps.flatMap(({ judged }) => judged)),
  };
  const learned = judging.learner?.drain().map(encodeDelta) ?? [];
  const letters = [...damaged, ...parcelsOf(config, failed).map(([parcel]) => parcel)];
  const stored = storeMessages(config, outcomes.stored);
  const outbox = {
    messages: [...stored, ...health, ...letters.map((parcel) => deadLetter(config, shard, parcel))],
    ...{ payloads: outcomes.payloads, hindsight: outcomes.hindsight, incidents, joined },
    delta: kept.length + update.ignored > 0 ? { learned, update } : undefined,
  };
  const taken = [...checkpoint.taken, ...untaken.map(({ id }) => id)].slice(-TAKEN_IDS);
  return { changed: { devices, held, hasUnwatched, taken, recent, outbox }, outcomes };
}

/** Leaves out those that the shard has had before, and ticks, which bring nothing to keep. */
export function untakenOf(
  messages: readonly Received[],
  { taken }: Pick<Checkpoint, 'taken'>,
): Received[] {
  return messages.filter(({ id, sortedUntil }) => sortedUntil === undefined && !taken.includes(id));
}

/** Each device takes a step of its own, so that one which makes the engine fail holds up no other. */
function judgeDevices(
  fleet: ShardFleet,
  items: readonly Item[],
  judging: Judging,
  { model: { config, gate, head }, invocation }: Advancing,
): { outcomes: Outcomes; failed: Item[] } {
  const outcomes = new Outcomes(config, gate);
  const failed: Item[] = [];
  for (const [name, own] of groupBy(items, ({ device }) => device)) {
    try {
      const { verdicts, revisions, incidents } = step(
        fleet,
        own.map((item) => arrivalOf(config, head, item)),
        judging,
      );
      outcomes.add(name === null ? null : fleet.device(name), verdicts, revisions);
      fleet.report(incidents);
    } catch (error) {
      invocation.warn("Setting a device's readings aside as dead letters", error);
      if (name !== null) fleet.discard(name);
      failed.push(...own);
    }
  }
  return { outcomes, failed };
}

function deadLetter(config: Config, shard: string, parcel: Parcel): Outgoing {
  return {
    queue: queues.shared(config.weir.name, 'dead-letters'),
    body: shardMessage(config, { shard, parcel }).body,
  };
}
