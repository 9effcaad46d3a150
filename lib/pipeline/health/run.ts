/** The exchange's visits to the devices that are due. It reads no other device. */
import pMap from 'p-map';
import { chunks, groupBy } from '../../collections.js';
import type { Visit, VisitList } from '../../domain/visit.js';
import type { Visits } from '../../storage/health.js';
import { MINUTE } from '../../time.js';
import type { Invocation } from '../batch.js';
import { conclude, visit, type Hearing, type VisitServices } from './visit.js';

/** Devices in one round, and in one stored list. A list of the longest names then fits an item. */
const DEVICES = { round: 1000, list: 400 };

const CALLS = { concurrency: 32 };

/** Visits that are due within the same period share a list. */
const PERIOD = MINUTE;

type StoredList = VisitList & { readonly id: string };

export async function isAnyVisitDue(visits: Visits): Promise<boolean> {
  const first = await visits.dueBy(Date.now())[Symbol.asyncIterator]().next();
  return !first.done;
}

export async function visitDue(
  services: VisitServices,
  hearing: Hearing,
  invocation: Invocation,
): Promise<void> {
  // These are stored last, so that this run does not meet them again.
  const again: Visit[] = [];
  const done: string[] = [];
  const { visits } = services.health;
  for await (const lists of inRounds(visits.dueBy(hearing.judgedUntil))) {
    if (!invocation.hasTime()) break;
    const unfinished = await visitAll(services, lists, hearing, invocation);
    const ids = lists.map(({ id }) => id);
    again.push(...unfinished);
    if (unfinished.length > 0) done.push(...ids);
    else await visits.remove(ids);
  }
  await planVisits(visits, 0, again);
  await visits.remove(done);
}

/** @param dueAt 0 for the next exchange. */
export async function planVisits(
  visits: Visits,
  dueAt: number,
  planned: readonly Visit[],
): Promise<void> {
  for (const some of chunks(planned, DEVICES.list)) await visits.add({ dueAt, visits: some });
}

/** @returns The visits to make again: those that failed, and those of devices that changed meanwhile. */
async function visitAll(
  services: VisitServices,
  lists: readonly StoredList[],
  hearing: Hearing,
  invocation: Invocation,
): Promise<Visit[]> {
  const { roster, visits } = services.health;
  const byDevice = groupBy(
    lists.flatMap((list) => list.visits),
    ([device]) => device,
  );
  const watchesOf = (device: string): (number | null)[] => [
    ...new Set(byDevice.get(device)?.map(([, watch]) => watch)),
  ];
  const again: Visit[] = [];
  async function attempt<T>(device: string, step: () => Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      invocation.warn('Putting off the visit to a device', error);
      again.push(...watchesOf(device).map((watch) => [device, watch] as const));
      return undefined;
    }
  }

  const results = await pMap(
    byDevice.keys(),
    (device) => attempt(device, () => visit(services, device, watchesOf(device), hearing)),
    CALLS,
  );
  const visited = results.filter((result) => result !== undefined);
  await roster.add(visited.filter((v) => !v.state.monitoring.listed).map((v) => v.device));

  const next = visited.flatMap(({ device, watch, nextAt }) =>
    watch && nextAt !== null ? [{ nextAt, visit: [device, watch.since] as const }] : [],
  );
  const planPeriod = (same: typeof next): Promise<void> =>
    planVisits(
      visits,
      Math.min(...same.map(({ nextAt }) => nextAt)),
      same.map((own) => own.visit),
    );
  await pMap(
    groupBy(next, ({ nextAt }) => Math.floor(nextAt / PERIOD)).values(),
    planPeriod,
    CALLS,
  );

  await pMap(
    visited,
    async (own) => {
      if (await attempt(own.device, () => conclude(services, own))) again.push([own.device, null]);
    },
    CALLS,
  );
  return again;
}

async function* inRounds(lists: AsyncIterable<StoredList>): AsyncGenerator<StoredList[]> {
  let round: StoredList[] = [];
  let devices = 0;
  for await (const list of lists) {
    round.push(list);
    devices += list.visits.length;
    if (devices < DEVICES.round) continue;
    yield round;
    [round, devices] = [[], 0];
  }
  if (round.length > 0) yield round;
}
