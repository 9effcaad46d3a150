import { startLocalStack } from '../../infra/local/index.js';
import { serveLocalStack } from '../../infra/local/serve.js';
import { connect, quarantined, recount, seed, type Stack } from '../../lib/client/index.js';
import { groupBy, take } from '../../lib/collections.js';
import { topics } from '../../lib/names.js';
import { iso } from '../../lib/time.js';
import { localOptions } from '../connect.js';
import { startConsole } from '../console/index.js';
import { formatOutcome } from '../outcome.js';
import { note, print, printJson, tableOf } from '../terminal.js';
import type { Source } from './source.js';
import { stream, streamAndShow, trickle, type Demo } from './stream.js';

const REFUSALS = { shown: 6, considered: 500 };

/** The demo's messages cannot overtake each other, so no reading need wait. */
const IN_ORDER = { settleSeconds: 0 };

/** Streams the source through a stack that is gone afterwards. */
export async function runOnce(source: Source, json: boolean): Promise<void> {
  const local = await startLocalStack({ ...IN_ORDER, config: source.config, exchangeSeconds: 0 });
  try {
    await demonstrate({ local, stack: await connect(localOptions(local)), source }, json);
    if (!json) note('To look around in the web console, run this in a terminal or add --stay.');
  } finally {
    await local.stop();
  }
}

/** Streams the source, then keeps the stack and its console up until Ctrl-C. */
export async function runAndStay(source: Source, json: boolean): Promise<void> {
  const served = await serveLocalStack({ ...IN_ORDER, config: source.config });
  const tell = json ? note : print;
  try {
    const stack = await connect(localOptions(served.stack));
    const web = await startConsole(stack);
    try {
      tell(`Console: ${web.url}`);
      const demo = { local: served.stack, stack, source, signal: served.signal };
      await demonstrate(demo, json);
      const { partitions, weir } = stack.config;
      tell('');
      tell(`The console is at ${web.url}`);
      tell(
        `Devices can publish to ${served.stack.mqttUrl} on ${topics.readings(weir.name, partitions[0].name, 'DEVICE')}`,
      );
      tell(
        'In this folder, try `npx weir status`, `npx weir incidents` and `npx weir quarantine`. Ctrl-C stops it.',
      );
      await trickle(demo);
      await served.interrupted;
    } finally {
      await web.close();
    }
  } finally {
    await served.close();
  }
}

async function demonstrate(demo: Demo, json: boolean): Promise<void> {
  const { stack, source, signal } = demo;
  if (source.history) await seed(stack, source.history);
  note('Streaming over MQTT, through the IoT rules, SQS and the functions, to the lake…');
  await (json ? stream(demo) : streamAndShow(demo));
  if (signal?.aborted) return;

  const outcome = await recount(stack);
  if (json) return printJson(outcome);
  print(`\n${formatOutcome(outcome)}`);
  if (outcome.accepted < outcome.rows || outcome.withheld > 0)
    print(`\nSome of the quarantine:\n${await someRefusals(stack)}`);
}

/** The most striking refusal of each device and reason comes first. */
async function someRefusals(stack: Stack): Promise<string> {
  const entries = await take(quarantined(stack), REFUSALS.considered);
  entries.sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  const kinds = [...groupBy(entries, ({ device, reason }) => `${reason} ${device}`).values()];
  const inOrder = new Set([...kinds.map(([first]) => first), ...entries]);
  return tableOf([...inOrder].slice(0, REFUSALS.shown), {
    time: ({ time }) => iso(time),
    device: ({ device }) => device ?? '-',
    reason: ({ reason }) => reason,
    detail: ({ detail }) => detail,
  });
}
