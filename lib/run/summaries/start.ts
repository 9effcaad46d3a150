/**
 * Starts a subscription from current values. One invocation finds its devices, and others read them.
 *
 * Only devices have current values, since publishers' facts are not kept. `*` and keywords go by the
 * list of devices, which a new one joins at the next exchange. A reading that is on its way can count
 * both as a current value and as a new fact.
 */
import pMap from 'p-map';
import { openLake } from '../../store/lake/open.js';
import type { Stack } from '../../store/stack.js';
import { typeNames } from '../../config/by-type.js';
import type { StartMessage } from '../../summaries/messages.js';
import { unitOf } from '../../model/units/recorded.js';
import { WeirError } from '../../errors.js';
import { hash53 } from '../../hash.js';
import { addressOf, type Directory } from '../../store/subscriptions.js';
import { startMessage } from '../../store/start-message.js';
import { currentOf } from '../../store/current.js';
import { LakeView } from '../../store/lake/view.js';
import { received, type IdentifiedEvent } from '../../summaries/event.js';
import { parseQuery } from '../../summaries/query.js';
import type { Subscription } from '../../config/summaries.js';
import { SECOND } from '../../time.js';
import type { Invocation } from '../batch.js';
import { alarmsInWords } from '../../engine/health/index.js';
import { ALARMS } from '../../summaries/vocabulary.js';
import { aboutDevice } from './device-facts.js';

/** Each takes a read and a window's update, so this is about as much work as any other overflow message. */
const DEVICES_IN_PART = 100;
const READS = { concurrency: 16 };

/** The events that a message brings to its subscription: none, if it only leads to other messages. */
export async function startingEvents(
  stack: Stack,
  start: StartMessage,
  directory: Directory,
  invocation: Invocation,
): Promise<IdentifiedEvent[]> {
  const { subscription } = directory.subscriptions.get(addressOf(start)) ?? {};
  if (!subscription) return [];

  const { config, queues } = stack;
  const read = (type: string, device: string): Promise<IdentifiedEvent[]> =>
    currentEvents(stack.ofType(type), subscription, start.at, device);
  if (start.part) {
    const { type, devices } = start.part;
    return (await pMap(devices, (device) => read(type, device), READS)).flat();
  }
  const query = parseQuery(subscription.entity);
  if (query.type === 'exact') {
    return (await pMap(typeNames(config.weir), (type) => read(type, query.id), READS)).flat();
  }

  for (const type of typeNames(config.weir)) {
    const devices: string[] = [];
    const passOn = (): Promise<void> => {
      const part = { type, devices: devices.splice(0) };
      return queues.sendAll([startMessage(config.weir.name, start, start.at, part)]);
    };
    for await (const device of stack.ofType(type).health.roster.list()) {
      if (!invocation.hasTime()) throw new WeirError('There was no time to list every device.');
      if (directory.matcher.subscriptionsTo(device).includes(subscription)) devices.push(device);
      if (devices.length === DEVICES_IN_PART) await passOn();
    }
    if (devices.length > 0) await passOn();
  }
  return [];
}

/** A retired device has none. */
async function currentEvents(
  view: Stack,
  { maxWait }: Subscription,
  at: number,
  device: string,
): Promise<IdentifiedEvent[]> {
  const { type, variables } = view.config;
  const { values, health, retiredAt } = await view.devices.read(device);
  if (retiredAt !== null) return [];
  const edits = await view.annotations.read(type);
  const openView = async (): Promise<LakeView> => LakeView.open(await openLake(view));
  const current = await currentOf(device, values, { variables, edits, openView });
  const facts = variables.flatMap((variable) => {
    const { name: property } = variable;
    const { value = null, time = 0, quality } = current.get(property) ?? {};
    const marked = quality === 'suspect' && { quality };
    return value === null ? [] : { property, value, unit: unitOf(variable), time, ...marked };
  });
  const alarms = alarmsInWords(health);
  return [...(alarms ? [{ property: ALARMS, value: alarms, time: null }] : []), ...facts].map(
    (fact) => ({
      // These values have waited already, so a window that they open is due at once.
      event: {
        ...received({ ...aboutDevice(device), ...fact }, at, 0),
        receivedAt: at - maxWait * SECOND,
      },
      receivedAt: at,
      fingerprint: hash53(`start/${at}/${type}/${fact.property}`),
    }),
  );
}
