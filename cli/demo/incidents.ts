import mqtt from 'mqtt';
import type { IncidentNotification } from '../../lib/client/index.js';
import { topics } from '../../lib/names.js';
import { print, printable } from '../terminal.js';
import type { Demo } from './stream.js';

const SHOWN = 8;

/** Prints the first notifications of incidents, as a subscriber gets them, while `work` runs. */
export async function showingIncidents(
  { local, stack }: Demo,
  work: () => Promise<void>,
): Promise<void> {
  const subscriber = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  let shown = 0;
  subscriber.on('message', (_, body) => {
    const { summary, incidents } = JSON.parse(String(body)) as IncidentNotification;
    const [{ detail, startedAt, closedAt }] = incidents;
    const when =
      closedAt === null ? `Since ${startedAt}, ${detail}` : `It recovered at ${closedAt}`;
    if (shown++ < SHOWN) print(`\nIncident. ${printable(summary)}\n  ${printable(when)}.`);
  });
  try {
    await subscriber.subscribeAsync(topics.incidents(stack.config.weir.name, '+'), { qos: 1 });
    await work();
  } finally {
    await subscriber.endAsync();
  }
}
