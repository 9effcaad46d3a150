import type { Outgoing } from '../aws/queues.js';
import { SQS } from '../aws/service-limits.js';
import type { Services } from '../aws/services.js';
import { chunks, groupBy, halvedToFit } from '../collections.js';
import type { Config } from '../config/config.js';
import { feedTemplate } from '../config/feed-topic.js';
import { levelNames } from '../topic-filter.js';
import type { Health } from '../model/messages.js';
import { stamp } from '../formats/encodings.js';
import { storeFormat } from '../formats/index.js';
import type { Row } from '../model/row.js';
import type { OutgoingReading } from '../model/stored-reading.js';
import { queues, typeField } from '../names.js';

/** A hundred store messages, which is a full batch, then fit one Lambda event. */
const MESSAGE_BYTES = SQS.messageBytes / 18;
/** They then fit the store's memory too, however well they deflate. */
const MESSAGE_VALUES = 5000;
/** The feed then finishes a message within seconds, however slow IoT Core is, and a retry repeats little. */
const MESSAGE_PUBLICATIONS = 250;

/** One of a row, a changed value or a change of health. */
export interface StoreItem {
  readonly partition: string;
  readonly row?: Row;
  readonly change?: OutgoingReading;
  readonly health?: Health;
}

/** Packs items into as few messages as fit, each for its partition's store queue. */
export function storeMessages(config: Config, items: readonly StoreItem[]): Outgoing[] {
  const pack = (same: readonly StoreItem[]): Outgoing => ({
    queue: queues.store(config.weir.name, livePartition(config, same[0].partition)),
    body: stamp(storeFormat, {
      kind: 'store',
      ...typeField(config.type),
      partition: same[0].partition,
      rows: same.flatMap(({ row }) => row ?? []),
      changes: same.flatMap(({ change }) => change ?? []),
      health: same.flatMap(({ health }) => health ?? []),
    }),
  });
  const fits = ({ body }: Outgoing): boolean => JSON.stringify(body).length <= MESSAGE_BYTES;
  // A row's own fields take about as much memory as ten values.
  const most = Math.min(
    Math.ceil(MESSAGE_VALUES / (config.variables.length + 10)),
    Math.floor(MESSAGE_PUBLICATIONS / publicationsPerReading(config)),
  );
  const byPartition = groupBy(items, ({ partition }) => partition);
  return [...byPartition.values()]
    .flatMap((same) => chunks(same, most))
    .flatMap((some) => halvedToFit(some, pack, fits));
}

function publicationsPerReading({ variables, weir }: Config): number {
  if (!weir.feed) return 0;
  return levelNames(feedTemplate(weir.name, weir.feed)).includes('variable') ? variables.length : 1;
}

/** Has the store pass changed values on to the feed, attached queues and the summaries. */
export function changeSender({
  config,
  queues: sender,
}: Services): (changes: readonly OutgoingReading[]) => Promise<void> {
  return (changes) => {
    const items = changes.map((change) => ({ partition: change.partition, change }));
    return sender.sendAll(storeMessages(config, items));
  };
}

/**
 * The partition whose queues to use. A message can name one that has since been removed, and then
 * goes through the first partition's queues, which lead to the same code.
 */
export function livePartition({ partitions }: Config, name: string | null | undefined): string {
  return (partitions.find((partition) => partition.name === name) ?? partitions[0]).name;
}
