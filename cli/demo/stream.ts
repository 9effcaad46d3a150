import mqtt from 'mqtt';
import type { LocalStack } from '../../infra/local/index.js';
import { watch } from '../../lib/client/follow.js';
import type { Stack } from '../../lib/client/index.js';
import { sender } from '../../lib/client/publish.js';
import type { Notification } from '../../lib/summaries/notification.js';
import { count, progress } from '../terminal.js';
import type { Source } from './source.js';

const READINGS_A_MESSAGE = 25;

/** Large enough that the subscription costs the demo little time. */
const WINDOW_FACTS = 400;

export interface StreamOptions {
  /** Ends the stream early. */
  readonly signal?: AbortSignal;
  /** Gets the summaries of the source's first device as they close. */
  readonly onSummary?: (summary: Notification) => void;
}

/** Publishes the source over MQTT, and returns once every reading has settled. */
export async function stream(
  local: LocalStack,
  stack: Stack,
  source: Source,
  { signal, onSummary }: StreamOptions,
): Promise<void> {
  const fleet = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  const send = sender(
    stack.config,
    ({ topic, payload }) => fleet.publishAsync(topic, Buffer.from(payload), { qos: 1 }),
    { batch: READINGS_A_MESSAGE },
  );
  const watching =
    onSummary && source.device !== null
      ? await watch(
          stack,
          { entity: source.device, k: 5, windowSize: WINDOW_FACTS },
          { onNotification: onSummary },
        )
      : undefined;

  const line = progress();
  try {
    let sent = 0;
    for await (const rows of source.rounds) {
      if (signal?.aborted) break;
      await send(rows);
      await local.drain({ signal });
      line.update(`${count((sent += rows.length))} readings sent`);
    }
  } finally {
    line.done();
    await Promise.all([fleet.endAsync(), watching?.stop()]);
  }
}
