import { setTimeout as sleep } from 'node:timers/promises';
import type { WeirConfig } from '../../lib/config/config.js';
import { queues } from '../../lib/names.js';
import { SECOND } from '../../lib/time.js';
import type { LocalStack } from './options.js';
import type { QueueDepth } from './services/queues.js';

/** Devices can keep the queues busy, and what an earlier release queued is at their front. */
const LONGEST_WAIT = 60 * SECOND;

type Started = Omit<LocalStack, 'stop'>;

/** Runs `weir migrate` on a data folder that needs it. @param tables Those that the folder had. */
export async function migrateFolder(
  local: Started,
  tables: readonly string[],
  isStepwise: boolean,
): Promise<void> {
  if (tables.length === 0) return;
  const { awaitsMigration, openLake } = await import('../../lib/store/lake/open.js');
  const { connect } = await import('../../lib/client/connect.js');
  const { stackName, endpoint, region } = local;
  const credentials = { accessKeyId: 'local', secretAccessKey: 'local' };
  const stack = await connect({ stackName, endpoint, region, credentials });
  const readingsTable = tables.find((name) => name.includes('TablesReadings'));
  if (readingsTable === undefined && !(await awaitsMigration(await openLake(stack)))) return;

  await emptyStoreQueues(local, stack.config.weir, isStepwise);
  const { migrate } = await import('../../lib/store/migration/index.js');
  await migrate(stack, { readingsTable });
}

async function emptyStoreQueues(local: Started, config: WeirConfig, steps: boolean): Promise<void> {
  const names = config.deviceTypes
    .flatMap(({ partitions }) => partitions)
    .map(({ name }) => queues.store(config.name, name));
  const isBusy = ({ name, ready, inFlight }: QueueDepth): boolean =>
    names.includes(name) && ready + inFlight > 0;
  for (const end = Date.now() + LONGEST_WAIT; Date.now() < end; await sleep(20)) {
    const busy = (await local.depths()).find(isBusy);
    if (!busy) return;
    if (steps) await local.step(busy.name);
  }
}
