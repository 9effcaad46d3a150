import type { Interceptor } from '../../infra/local/calls.js';
import { incidents, type Stack } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { noticeKey, type IncidentRecord } from '../../lib/model/notice.js';
import { parseCheckpoint } from '../../lib/store/shards/formats/index.js';
import type { IncidentNotification } from '../../lib/index.js';
import { isCheckpoint } from '../support/faults.js';
import { SURGE, type Workload } from './workload.js';

/** Sees each checkpoint that really reaches the bucket, so it belongs beneath the faults. */
export function checkpointWitness() {
  const changes = [];
  const last = new Map();
  const interceptor: Interceptor = async (call, next) => {
    const reply = await next(call);
    if (!isCheckpoint(call) || call.action !== 'PutObject' || reply.status !== 200) return reply;
    const { incidents: own, messages } = parseCheckpoint(call.input.Body).outbox;
    const keys = own.map((change) => noticeKey(change));
    const isRest =
      messages.length === 0 && keys.every((key) => last.get(call.input.Key)?.includes(key));
    if (!isRest) changes.push(...own);
    last.set(call.input.Key, keys);
    return reply;
  };
  return { interceptor, changes };
}

/** A notification of very many lists only the first. */
function toldIn(notifications: readonly IncidentNotification[]) {
  const distinct = [...new Map(notifications.map((own) => [own.id, own])).values()];
  return {
    told: new Set(distinct.flatMap((n) => n.incidents.map(({ id }) => `${id}-${n.event}`))),
    unlisted: distinct.reduce((sum, n) => sum + n.count - n.incidents.length, 0),
  };
}

/** What the gates decided must be listed and told, and no sensor may have two incidents at once. */
export async function auditIncidents(
  stack: Stack,
  changes: readonly IncidentRecord[],
  notifications: readonly IncidentNotification[],
) {
  const open = new Map();
  let openedTwice = changes.length - new Set(changes.map((change) => noticeKey(change))).size;
  for (const { type, device, variable, kind, id, closedAt } of changes) {
    const sensor = kind === 'alarm' ? id : JSON.stringify([type, device, variable ?? [kind]]);
    if (closedAt !== null) open.delete(sensor);
    else if (open.has(sensor)) openedTwice++;
    else open.set(sensor, id);
  }

  const expected = new Map(changes.map(({ id, closedAt }) => [id, closedAt]));
  const listed = new Map((await take(incidents(stack))).map(({ id, closedAt }) => [id, closedAt]));
  const listedOpen = await take(incidents(stack, { state: 'open' }));
  const { told, unlisted } = toldIn(notifications);
  return {
    opened: expected.size,
    closed: expected.size - open.size,
    openedTwice,
    lost: [...expected].filter(([id, closedAt]) => listed.get(id) !== closedAt).length,
    unexpected:
      [...listed.keys()].filter((id) => !expected.has(id)).length +
      Math.abs(listedOpen.length - open.size),
    untold: Math.max(changes.filter((c) => !told.has(noticeKey(c))).length - unlisted, 0),
  };
}

/** Each surge that was sent must lie in an alarm, each alarm must start at one, and the webhook must have had them all. */
export function auditAlarms(
  workloads: readonly Workload[],
  changes: readonly IncidentRecord[],
  hooked: readonly IncidentNotification[],
) {
  const events = changes.filter(({ kind }) => kind === 'alarm');
  const alarms = [...new Map(events.map((alarm) => [alarm.id, alarm])).values()];
  const surges = workloads.flatMap(({ config: { type }, readings }) =>
    readings
      .filter(({ device, values }) => device && values?.flow === SURGE)
      .map((own) => ({ ...own, type })),
  );
  const isOf = (alarm, { type, device }) => alarm.type === type && alarm.device === device;
  // The time of a reading that has none is known only to the stack.
  const covers = (alarm, { time = alarm.startedAt, ...surge }) =>
    isOf(alarm, surge) && time >= alarm.startedAt && time <= (alarm.closedAt ?? Infinity);
  const starts = (alarm, { time = alarm.startedAt, ...surge }) =>
    isOf(alarm, surge) && time === alarm.startedAt;
  const { told, unlisted } = toldIn(hooked);
  return {
    opened: alarms.length,
    lost: surges.filter((surge) => !alarms.some((alarm) => covers(alarm, surge))).length,
    unexpected: alarms.filter((alarm) => !surges.some((surge) => starts(alarm, surge))).length,
    misdelivered:
      Math.max(events.filter((own) => !told.has(noticeKey(own))).length - unlisted, 0) +
      [...told].filter((key) => !events.some((own) => noticeKey(own) === key)).length,
  };
}
