/** Turns waiting notices into notifications, each sent at least once and always under one id. */
import type { BulletinSender } from '../../aws/bulletins.js';
import type { HealthTables } from '../../aws/health.js';
import type { Services } from '../../aws/services.js';
import { groupBy, take } from '../../collections.js';
import { bulletinOf, webhookMessages, type Bulletin } from '../../model/bulletin.js';
import { alarmsFirst, eventOf, EVENTS } from '../../model/incident.js';
import { isMuted, noticeKey, type Notice } from '../../model/notice.js';
import { queues } from '../../names.js';
import { stamp } from '../../formats/encodings.js';
import { webhookFormat } from '../../formats/index.js';
import type { Invocation } from '../batch.js';

/** The keys of this many notices fit one bulletin's item. Any more wait for the next run. */
const NOTICES_A_RUN = 10_000;

/**
 * Silences always share a notification, since the likely cause is a gateway. Incidents of another
 * kind, or alarms of one rule, do when there are this many at once.
 */
const FLOOD = 10;

export async function notify(
  { config, health, queues: sender }: Pick<Services, 'config' | 'health' | 'queues'>,
  send: BulletinSender,
  invocation: Invocation,
): Promise<void> {
  const { notices, bulletins, told } = health;
  const [left, all] = await Promise.all([take(bulletins.list()), take(notices.list())]);
  const waiting = new Map(all.map((notice) => [noticeKey(notice.incident), notice]));

  /** The webhooks get theirs first, so that they do not wait for an outage of MQTT or SNS to end. */
  const takeNotices = async ({ notices: keys }: Bulletin): Promise<void> => {
    const incidents = keys.flatMap((key) => waiting.get(key)?.incident ?? []);
    const queue = queues.shared(config.weir.name, 'webhooks');
    await sender.sendAll(
      webhookMessages(config.weir.webhooks, incidents).map((message) => ({
        ...{ queue, tenant: message.webhook },
        body: stamp(webhookFormat, message),
      })),
    );
    await told.add(keys.filter((key) => waiting.has(key)));
    await notices.remove(keys.filter((key) => waiting.delete(key)));
  };

  // What an earlier run left goes first, before its notices could be put into another bulletin.
  const unsent = left.sort((a, b) => stageOf(a) - stageOf(b));
  for (const bulletin of unsent) await takeNotices(bulletin);
  await notices.remove(
    (await told.among([...waiting.keys()])).filter((key) => waiting.delete(key)),
  );
  const now = Date.now();
  for (const bulletin of bulletinsOf(await unmuted(health, [...waiting.values()], now), now)) {
    if (!invocation.hasTime()) break;
    await bulletins.put(bulletin.id, bulletin);
    await takeNotices(bulletin);
    unsent.push(bulletin);
  }
  for (const bulletin of unsent) {
    if (!invocation.hasTime()) return;
    await send(bulletin);
    await bulletins.remove([bulletin.id]);
  }
}

/** A muted notice waits for the mute to end. An incident that closes before its opening was told is dropped. */
async function unmuted(
  { notices, mutes }: HealthTables,
  waiting: readonly Notice[],
  now: number,
): Promise<Notice[]> {
  if (waiting.length === 0) return [];
  const inForce = await take(mutes.list());
  const muted = waiting.filter(({ incident }) => isMuted(inForce, incident, now));
  const over = [...groupBy(muted, ({ incident }) => incident.id).values()].filter((own) =>
    ['opened', 'closed'].every((event) => own.some(({ incident }) => eventOf(incident) === event)),
  );
  await notices.remove(over.flat().map(({ incident }) => noticeKey(incident)));
  const held = new Set(muted);
  return waiting.filter((notice) => !held.has(notice));
}

/** The bulletins that are due. Nothing is said of an incident before its opening. */
function bulletinsOf(waiting: readonly Notice[], now: number): Bulletin[] {
  const byEvent = groupBy(waiting, ({ incident }) => eventOf(incident));
  const untold = new Set(byEvent.get('opened')?.map(({ incident }) => incident.id));
  return EVENTS.flatMap((event) => {
    const ready = (byEvent.get(event) ?? []).filter(
      ({ incident }) => event === 'opened' || !untold.has(incident.id),
    );
    const due = dueTogether(ready, now).map((same) => same.map(({ incident }) => incident));
    for (const { id } of due.flat()) untold.delete(id);
    return due.sort(([a], [b]) => alarmsFirst(a, b)).map(bulletinOf);
  });
}

/** Once any notice of a kind is due, the others of that kind go with it. */
function dueTogether(notices: readonly Notice[], now: number): Notice[][] {
  const alike = groupBy(notices, ({ incident: own }) => [own.kind, own.rule, own.severity].join());
  return [...alike.values()].flatMap((same) => {
    if (same.every(({ sendAt }) => sendAt > now)) return [];
    const isOne = same[0].incident.kind === 'silent' || same.length >= FLOOD;
    return isOne ? [same.slice(0, NOTICES_A_RUN)] : same.map((notice) => [notice]);
  });
}

function stageOf({ incidents: [first] }: Bulletin): number {
  return EVENTS.indexOf(eventOf(first));
}
