import mqtt from 'mqtt';
import { count, print, printJson, progress, table } from '../../cli/terminal.js';
import { startLocalStack } from '../../infra/local/index.js';
import { connect, readings as stored } from '../../lib/client/index.js';
import { chunks, take } from '../../lib/collections.js';
import { parseConfig } from '../../lib/config/config.js';
import { topics } from '../../lib/names.js';
import { encodeReadings, topicLevel } from '../../lib/ingest/payloads/index.js';
import { sdkSettings } from '../support/stack.js';
import { evaluate, readLabelled, type Labelled } from './quality/evaluate.js';
import { ranking, verdicts, type Scored } from './quality/measures.js';

const WARMUP = 1000;

/** Sends each row as a message of its own, to its device's inbox, and reads the scores back. */
async function throughStack({ names, readings }: Labelled, exchangeEvery: number) {
  const input = {
    name: 'bench',
    partitions: ['a', 'b', 'c', 'd'],
    variables: Object.fromEntries(names.map((name) => [name, {}])),
    gate: { enforce: 'reading', warmup: WARMUP },
  };
  const config = parseConfig(input);
  const devices = [...new Set(readings.map(({ device }) => device))];
  const local = await startLocalStack({
    config: input,
    exchangeSeconds: 0,
    batchWindowSeconds: 0.02,
  });
  const client = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  const publish = ([row, reading]: [number, Labelled['readings'][number]]) => {
    const home = input.partitions[devices.indexOf(reading.device) % input.partitions.length];
    const topic = topics.readings(input.name, home, topicLevel(reading.device));
    const payload = encodeReadings(config, [{ ...reading, id: String(row) }]);
    return client.publishAsync(topic, Buffer.from(payload), { qos: 1 });
  };

  try {
    const rows = [...readings.entries()];
    for (const chunk of [rows.slice(0, WARMUP), ...chunks(rows.slice(WARMUP), exchangeEvery)]) {
      await Promise.all(chunk.map(publish));
      await local.drain();
      progress(`Row ${count(chunk[0][0])} of ${count(rows.length)}`);
    }
    const stack = await connect({ stackName: local.stackName, ...sdkSettings(local) });
    const judged = await take(stored(stack, { raw: true }));
    if (judged.length !== rows.length)
      throw new Error(`${judged.length} of ${rows.length} judged.`);
    return judged
      .filter(({ id }) => Number(id) >= WARMUP)
      .map(({ id, score, marks = [] }): Scored => {
        const rejected = marks.some(({ withheld }) => withheld);
        return { score: score ?? Infinity, rejected, fault: readings[Number(id)].fault };
      });
  } finally {
    await client.endAsync(true);
    await local.stop();
  }
}

/** Whether concurrent gates and a lagging exchange cost accuracy. */
export async function benchQuality(path: string, exchangeEvery: number, json: boolean) {
  const stream = readLabelled(path);
  const measure = (scored: Scored[]) => ({ ...ranking(scored), ...verdicts(scored) });
  const results = {
    replay: measure(evaluate(stream, { warmup: WARMUP }).scored),
    stack: measure(await throughStack(stream, exchangeEvery)),
  };
  if (json) return printJson(results);
  print(
    table(
      ['', 'Average precision', 'ROC-AUC', 'Good readings rejected'],
      Object.entries(results).map(([name, { ap, auc, falseRejects }]) => [
        name,
        ap.toFixed(3),
        auc.toFixed(3),
        `${(100 * falseRejects).toFixed(2)}%`,
      ]),
    ),
  );
}
