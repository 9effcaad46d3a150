import { randomBytes } from 'node:crypto';
import type { Block } from '../domain/block.js';
import { storeFormat } from '../formats/index.js';
import { fromObject, toObject } from '../formats/lake.js';
import { timeKey } from '../storage/keys.js';
import type { Lake } from './lake.js';
import { folders } from './paths.js';

/** Leaves a partition's blocks for the next seal, in one object. Staging a block twice does no harm. */
export function stage(
  objects: Lake['objects'],
  { type, partition }: { readonly type: string; readonly partition: string },
  blocks: readonly Block[],
): Promise<void> {
  const name = `${timeKey(Date.now())}-${randomBytes(8).toString('hex')}`;
  const bytes = toObject(storeFormat, { kind: 'store', partition, blocks, health: [] });
  return objects.put(folders.staged({ type }, partition) + name, bytes);
}

export function stagedBlocks(bytes: Uint8Array): readonly Block[] {
  return fromObject(storeFormat, bytes).blocks;
}
