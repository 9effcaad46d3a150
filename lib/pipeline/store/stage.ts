import pMap from 'p-map';
import type { StoreMessage } from '../../domain/messages.js';
import { parseObject, stamp, unstamp } from '../../formats/encodings.js';
import { factsFormat, storeFormat } from '../../formats/index.js';
import { DEFAULT_TYPE, queues } from '../../names.js';
import { DirectoryCache } from '../../storage/directory.js';
import type { Outlet, Services } from '../../storage/interfaces.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { wantedFacts } from '../summaries/device-facts.js';

export type StoreServices = Pick<Services, 'config' | 'blocksOf' | 'registry' | 'queues'>;

const MESSAGES_AT_ONCE = 8;

/**
 * Writes accepted readings to the readings table. It then passes them on to the summaries' facts
 * queue, if a subscription wants them. Every step can be repeated.
 *
 * @param outlet Also gets them, where users have attached their own queues or functions.
 */
export function storeStage(services: StoreServices, outlet?: Outlet): Stage {
  const subscriptions = new DirectoryCache(services);
  const factsQueue = queues.shared(services.config.name, 'facts');

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const stored = new Map<QueuedMessage, StoreMessage>();

    const store = async (message: QueuedMessage): Promise<void> => {
      const content = unstamp(storeFormat, parseObject(message.body));
      const { deviceType: type = DEFAULT_TYPE, partition, blocks } = content;
      await services.blocksOf(type).put(blocks);
      await outlet?.({ type, partition }, blocks, invocation);
      stored.set(message, content);
    };
    await pMap(messages, (message) => work.attempt([message], () => store(message)), {
      concurrency: MESSAGES_AT_ONCE,
    });

    await work.finish(stored.keys(), async () => {
      const { matcher } = await subscriptions.current();
      const facts = [...stored].flatMap(([message, content]) => {
        const wanted = wantedFacts(content, matcher);
        return wanted ? [{ queue: factsQueue, body: stamp(factsFormat, wanted), message }] : [];
      });
      for (const [{ message }, cause] of await services.queues.send(facts))
        work.fail([message], cause);
    });
    return work.intact;
  };
}
