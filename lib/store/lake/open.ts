import { take } from '../../collections.js';
import { WeirError } from '../../errors.js';
import type { Lake } from './lake.js';
import { UNMIGRATED } from './paths.js';
import { converterOf } from '../../model/units/records.js';
import type { Stack } from '../stack.js';

/** The lake of the device type that `stack` is a view of. */
export async function openLake(stack: Stack): Promise<Lake & { readonly isUnmigrated: boolean }> {
  const { config, snapshots, annotations } = stack;
  const { overview } = await snapshots.read(() => ['overview']);
  return {
    config,
    objects: await stack.objects(),
    converter: converterOf(config, overview),
    readEdits: () => annotations.read(config.type),
    isUnmigrated: overview?.isUnmigrated ?? false,
  };
}

/** Whether an earlier release's readings are still outside the lake, as a late one of its messages can be. */
export async function awaitsMigration(lake: Lake & { isUnmigrated: boolean }): Promise<boolean> {
  return lake.isUnmigrated || (await take(lake.objects.list(UNMIGRATED), 1)).length > 0;
}

/** For readers that must see every reading. @throws WeirError until the stack has been migrated. */
export async function openWholeLake(stack: Stack): Promise<Lake> {
  const lake = await openLake(stack);
  if (!(await awaitsMigration(lake))) return lake;
  throw new WeirError(
    `${stack.config.weir.name} has readings that an earlier release stored. Run \`weir migrate\` to bring them into the lake.`,
  );
}
