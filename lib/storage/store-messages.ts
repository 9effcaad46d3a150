import { SQS } from '../aws/service-limits.js';
import { chunksBySize, groupBy } from '../collections.js';
import type { Config } from '../config/config.js';
import type { Block } from '../domain/block.js';
import type { Health } from '../domain/health.js';
import { messageJson, stamp } from '../formats/encodings.js';
import { storeFormat } from '../formats/index.js';
import { queues, typeField } from '../names.js';
import type { Outgoing } from './interfaces.js';

/** A hundred store messages, which is a full batch, then fit one Lambda event. */
const MESSAGE_BYTES = SQS.messageBytes / 18;

/** A block or a change of health. `origin` is what must be retried if it cannot be sent. */
export type StoreItem<T> = { readonly origin: T; readonly partition: string } & (
  | { readonly block: Block; readonly health?: undefined }
  | { readonly block?: undefined; readonly health: Health }
);

/** Packs items into as few messages as fit, each for its partition's store queue. */
export function storeMessages<T>(
  config: Config,
  items: readonly StoreItem<T>[],
): (Outgoing & { readonly origins: T[] })[] {
  const sizeOf = ({ block, health }: StoreItem<T>): number =>
    Buffer.byteLength(messageJson(block ?? health));

  return [...groupBy(items, ({ partition }) => partition)].flatMap(([partition, same]) =>
    chunksBySize(same, sizeOf, { bytes: MESSAGE_BYTES }).map((packed) => ({
      queue: queues.store(config.name, livePartition(config, partition)),
      body: stamp(storeFormat, {
        kind: 'store',
        ...typeField(config.type),
        partition,
        blocks: packed.flatMap(({ block }) => block ?? []),
        health: packed.flatMap(({ health }) => health ?? []),
      }),
      origins: packed.map(({ origin }) => origin),
    })),
  );
}

/**
 * The partition whose queues to use. A message can name one that has since been removed, and then
 * goes through the first partition's queues, which lead to the same code.
 */
export function livePartition({ partitions }: Config, name: string | undefined): string {
  return (partitions.find((partition) => partition.name === name) ?? partitions[0]).name;
}
