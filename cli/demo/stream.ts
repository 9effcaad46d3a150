import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import type { LocalStack } from '../../infra/local/index.js';
import { watch, type IncidentNotification, type Stack } from '../../lib/client/index.js';
import { sender } from '../../lib/client/publish.js';
import type { Notification } from '../../lib/summaries/notification.js';
import type { Row } from '../../lib/ingest/files/read/index.js';
import { topics } from '../../lib/names.js';
import { formatSummary } from '../summarise/format.js';
import { counted, print, printable, progress } from '../terminal.js';
import type { Source } from './source.js';

const READINGS_A_MESSAGE = 25;

/** Large enough that the subscription costs the demo little time. */
const WINDOW_FACTS = 400;

const TRICKLE_MS = 500;
const SHOWN = { summaries: 3, incidents: 8 };

export interface Demo {
  readonly local: LocalStack;
  readonly stack: Stack;
  readonly source: Source;
  /** Ends the streaming early. */
  readonly signal?: AbortSignal;
}

/** Publishes the source, and returns once every reading has settled. */
export async function stream(demo: Demo): Promise<void> {
  let sent = 0;
  await publish(demo, demo.source.rounds, async (rows) => {
    await demo.local.drain({ signal: demo.signal });
    progress(`${counted((sent += rows.length), 'reading')} sent`);
  });
}

/** Like `stream`, and prints the first incidents and the first device's first summaries as they come. */
export async function streamAndShow(demo: Demo): Promise<void> {
  const { local, stack, source } = demo;
  const left = { ...SHOWN };
  const subscriber = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  subscriber.on('message', (_, body) => {
    const { summary, incidents } = JSON.parse(String(body)) as IncidentNotification;
    const [{ detail, startedAt, closedAt }] = incidents;
    const when =
      closedAt === null ? `Since ${startedAt}, ${detail}` : `It recovered at ${closedAt}`;
    if (left.incidents-- > 0) print(`\nIncident. ${printable(summary)}\n  ${printable(when)}.`);
  });
  const onNotification = (summary: Notification): void => {
    if (left.summaries-- > 0) print(`\nSummary of ${formatSummary(summary)}`);
  };
  try {
    await subscriber.subscribeAsync(topics.incidents(stack.config.weir.name, '+'), { qos: 1 });
    const terms = { entity: `<${source.device}>`, windowSize: WINDOW_FACTS };
    const watching = source.device === null ? null : await watch(stack, terms, { onNotification });
    await stream(demo).finally(() => watching?.stop());
  } finally {
    await subscriber.endAsync();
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
