import pMap from 'p-map';
import type { Outlet } from '../aws/outlet.js';
import type { Services } from '../aws/services.js';
import { groupBy } from '../collections.js';
import type { StoreMessage } from '../model/messages.js';
import { packJson, parseObject, stamp, unstamp } from '../formats/encodings.js';
import { factsFormat, storeFormat } from '../formats/index.js';
import { isRejected, resolve } from '../model/resolve.js';
import { outgoing, type OutgoingReading } from '../model/stored-reading.js';
import { DEFAULT_TYPE, queues } from '../names.js';
import { DirectoryCache } from '../store/subscriptions.js';
import type { Objects } from '../aws/objects.js';
import { UNMIGRATED } from '../store/lake/paths.js';
import { stage } from '../store/lake/staging.js';
import { Work, type QueuedMessage, type Stage } from './batch.js';
import { wantedFacts } from './summaries/device-facts.js';

type Opened = readonly [message: QueuedMessage, content: StoreMessage];

/** A message whose rows are staged, and what users are to be told of it. */
interface Staged {
  readonly message: QueuedMessage;
  readonly content: StoreMessage;
  readonly readings: readonly OutgoingReading[];
}

const MESSAGES_AT_ONCE = { concurrency: 8 };

/**
 * Stages rows for the lake. It then passes the accepted readings, and later changes to them, to the
 * outlet, and to the summaries if a subscription wants them. Every step can be repeated.
 *
 * @param outlet The feed, and the queues and functions that users have attached.
 */
export function storeStage(services: Services, objects: Objects, outlet?: Outlet): Stage {
  const subscriptions = new DirectoryCache(services);
  const factsQueue = queues.shared(services.config.weir.name, 'facts');

  /** S3 charges by the object, so a partition's part of a batch is staged as one. */
  async function stageAll(opened: readonly Opened[]): Promise<Staged[]> {
    const { type } = originOf(opened[0][1]);
    const edits = await services.annotations.read(type);
    const resolved = opened.map(([, { rows }]) => rows.map((row) => resolve(row, edits)));
    if (resolved.some(({ length }) => length > 0))
      await stage(objects, type, resolved.flat(), edits.through);
    // An earlier release's message lacks the withheld values, so the migration makes its rows.
    for (const [{ id, body }, { isUnmigrated }] of opened) {
      if (isUnmigrated)
        await objects.put(`${UNMIGRATED}${type}/queued/staged/${id}`, packJson(parseObject(body)));
    }
    return opened.map(([message, content], i) => {
      const accepted = resolved[i].filter((own) => !isRejected(own)).map(outgoing);
      return { message, content, readings: [...accepted, ...content.changes] };
    });
  }

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const contents = work.readEach(({ body }) => unstamp(storeFormat, parseObject(body)));
    const staged: Staged[] = [];
    for (const same of groupBy(contents, ([, own]) => JSON.stringify(originOf(own))).values()) {
      const own = same.map(([message]) => message);
      staged.push(...((await work.attempt(own, () => stageAll(same))) ?? []));
    }

    const passOn = async ({ message, content, readings }: Staged): Promise<unknown> =>
      outlet && work.attempt([message], () => outlet(originOf(content), readings, invocation));
    await pMap(staged, passOn, MESSAGES_AT_ONCE);

    const intact = new Set(work.intact);
    const passed = staged.filter(({ message }) => intact.has(message));
    await work.finish(intact, async () => {
      const { matcher } = await subscriptions.current();
      const facts = passed.flatMap(({ message, content, readings }) => {
        const wanted = wantedFacts({ ...content, readings }, matcher);
        return wanted ? [{ queue: factsQueue, body: stamp(factsFormat, wanted), message }] : [];
      });
      for (const [{ message }, cause] of await services.queues.send(facts))
        work.fail([message], cause);
    });
    return work.intact;
  };
}

function originOf({
  deviceType: type = DEFAULT_TYPE,
  partition,
}: StoreMessage): Parameters<Outlet>[0] {
  return { type, partition };
}
