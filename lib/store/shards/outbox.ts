import pMap from 'p-map';
import type { Services } from '../../aws/services.js';
import { groupBy } from '../../collections.js';
import { noticeKey, type IncidentChange } from '../../model/notice.js';
import { queues } from '../../names.js';
import { MINUTE } from '../../time.js';
import { EMPTY_OUTBOX, type Checkpoint, type Outbox } from './checkpoint.js';

const CALLS = { concurrency: 16 };

/**
 * The devices of one gateway are last heard within one interval of each other. So news of a silence
 * waits for this share of the time that the device was quiet, which is about that, or for `most`.
 */
const GATHERING = { share: 0.3, most: 30 * MINUTE };

/** A message that its queue refuses for this long, as a removed one does, becomes a dead letter. */
const PATIENCE = 2 * MINUTE;

/**
 * These take calls of their own, so a flood of them is sent this many at a time. Otherwise one failed
 * call among thousands would have them all sent again, and the shard might never get on.
 */
const AT_A_TIME = { incidents: 32, payloads: 200, hindsight: 100 };

/**
 * Every write has a key that follows from the checkpoint, so a second attempt sends the same.
 *
 * @returns What is left to send, if anything is.
 */
export async function sendOutbox(
  services: Services,
  shard: string,
  { outbox, writtenAt }: Checkpoint,
): Promise<Outbox | undefined> {
  const { deltas, health } = services;
  const record = async (inOrder: Outbox['incidents']): Promise<void> => {
    for (const { isUntold, ...incident } of inOrder) {
      await health.incidents.put(incident);
      if (!isUntold)
        await health.notices.put(noticeKey(incident), { incident, sendAt: sendTime(incident) });
    }
  };
  const { delta } = outbox;
  const writes = [
    sendSome(outbox.payloads, AT_A_TIME.payloads, (entry) => services.payloads.add(entry)),
    sendSome([...groupBy(outbox.incidents, ({ id }) => id).values()], AT_A_TIME.incidents, record),
    appendHindsight(services, outbox.hindsight.slice(0, AT_A_TIME.hindsight)),
    sendMessages(services, outbox.messages, writtenAt),
    health.roster.add(outbox.joined),
    delta ? deltas.add(delta.learned, delta.update, { shard, writtenAt }) : Promise.resolve(),
  ] as const;
  // None is left running when another fails.
  await Promise.allSettled(writes);
  const [payloads, incidents] = await Promise.all(writes);
  const left = {
    payloads,
    incidents: incidents.flat(),
    hindsight: outbox.hindsight.slice(AT_A_TIME.hindsight),
  };
  return Object.values(left).some(({ length }) => length > 0)
    ? { ...EMPTY_OUTBOX, ...left }
    : undefined;
}

/** @returns Those that were not tried, and then those that failed. @throws If none could be sent. */
async function sendSome<T>(
  items: readonly T[],
  most: number,
  send: (item: T) => Promise<unknown>,
): Promise<T[]> {
  const [tried, failed, errors]: [T[], T[], unknown[]] = [items.slice(0, most), [], []];
  await pMap(
    tried,
    (item) => send(item).catch((error: unknown) => [failed.push(item), errors.push(error)]),
    CALLS,
  );
  if (failed.length > 0 && failed.length === tried.length) throw errors[0];
  return [...items.slice(most), ...failed];
}

async function sendMessages(
  { config, queues: sender }: Services,
  messages: Outbox['messages'],
  writtenAt: number,
): Promise<void> {
  if (Date.now() < writtenAt + PATIENCE) return sender.sendAll(messages);
  const queue = queues.shared(config.weir.name, 'dead-letters');
  const unsent = await sender.send(messages);
  await sender.sendAll([...unsent.keys()].map(({ body }) => ({ queue, body })));
}

/** Appending one again changes nothing. */
export async function appendHindsight(
  { config, annotations }: Services,
  drafts: Outbox['hindsight'],
): Promise<void> {
  for (const draft of drafts) {
    const isSame = ({ variable, from, to, finding }: typeof draft): boolean =>
      variable === draft.variable &&
      from === draft.from &&
      to === draft.to &&
      finding?.reason === draft.finding?.reason;
    await annotations.append(config.type, (edits) =>
      edits.hindsightOf(draft.device).some(isSame) ? undefined : draft,
    );
  }
}

function sendTime({ kind, startedAt, openedAt, closedAt, resolution }: IncidentChange): number {
  if (kind !== 'silent' || resolution) return 0;
  const wait = Math.min(GATHERING.share * (openedAt - startedAt), GATHERING.most);
  return (closedAt ?? openedAt) + wait;
}
