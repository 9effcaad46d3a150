import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import type { LocalStack } from '../../infra/local/index.js';
import { watch } from '../../lib/client/follow.js';
import type { Stack } from '../../lib/client/index.js';
import { sender } from '../../lib/client/publish.js';
import type { Notification } from '../../lib/summaries/notification.js';
import type { Row } from '../../lib/ingest/files/read/index.js';
import { counted, progress } from '../terminal.js';
import type { Source } from './source.js';

const READINGS_A_MESSAGE = 25;

/** Large enough that the subscription costs the demo little time. */
const WINDOW_FACTS = 400;

const TRICKLE_MS = 500;

export interface Demo {
  readonly local: LocalStack;
  readonly stack: Stack;
  readonly source: Source;
  /** Ends the streaming early. */
  readonly signal?: AbortSignal;
}

/**
 * Publishes the source, and returns once every reading has settled.
 *
 * @param onNotification Gets the summaries of the source's first device as they close.
 */
export async function stream(
  demo: Demo,
  onNotification?: (summary: Notification) => void,
): Promise<void> {
  const { local, stack, source, signal } = demo;
  const watching =
    onNotification && source.device !== null
      ? await watch(
          stack,
          { entity: `<${source.device}>`, windowSize: WINDOW_FACTS },
          { onNotification },
        )
      : undefined;
  let sent = 0;
  try {
    await publish(demo, source.rounds, async (rows) => {
      await local.drain({ signal });
      progress(`${counted((sent += rows.length), 'reading')} sent`);
    });
  } finally {
    await watching?.stop();
  }
}

/** Keeps the source's devices talking, so that the console has something live to show. */
export function trickle(demo: Demo): Promise<void> {
  return publish(demo, demo.source.later, () => sleep(TRICKLE_MS));
}

async function publish(
  { local, stack, signal }: Demo,
  rounds: AsyncIterable<Row[]> | Row[][],
  afterRound: (rows: Row[]) => Promise<void>,
): Promise<void> {
  const fleet = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  const send = sender(
    stack.config,
    ({ topic, payload }) => fleet.publishAsync(topic, Buffer.from(payload), { qos: 1 }),
    { batch: READINGS_A_MESSAGE },
  );
  try {
    for await (const rows of rounds) {
      if (signal?.aborted) break;
      await send(rows);
      await afterRound(rows);
    }
  } finally {
    await fleet.endAsync();
  }
}
