import { devNull } from 'node:os';
import { print, table } from '../../../cli/terminal.js';
import { startLocalStack } from '../../../infra/local/index.js';
import { openLake } from '../../../lib/store/lake/open.js';
import { connect } from '../../../lib/client/index.js';
import { range } from '../../../lib/collections.js';
import { EXPORT_FORMATS } from '../../../lib/ingest/files/write/index.js';
import { seededRandom } from '../../../lib/maths/random.js';
import { put, rowOf } from '../../lib/store/lake/memory.js';
import { sdkSettings } from '../../support/stack.js';
import { measureWeir } from '../usage.js';

const [BATCH_READINGS, DEVICES] = [5000, 1000];

interface Shape {
  partitions: number;
  variables: number;
}

/** Stages readings, as the store would, and measures what follows. */
export async function volume(readings: number, shape: Shape) {
  const names = range(shape.variables).map((i) => `v${i}`);
  const partitions = range(shape.partitions).map((i) => `p${i}`);
  const variables = Object.fromEntries(names.map((name) => [name, {}]));
  const rows = [];
  const local = await startLocalStack({
    config: { name: 'bench', partitions, variables },
    exchangeSeconds: 0,
    stepwise: true,
    onInvocation({ function: { name }, busyMilliseconds, error }) {
      if (error) throw new Error(error);
      if (name === 'seal') rows.push([name, (busyMilliseconds / 1000).toFixed(1), '']);
    },
  });
  try {
    const stack = await connect({ stackName: local.stackName, ...sdkSettings(local) });
    const lake = await openLake(stack);
    const random = seededRandom(1);
    for (const batch of range(readings / BATCH_READINGS)) {
      const own = range(BATCH_READINGS).map((i) =>
        rowOf(batch * BATCH_READINGS + i, {
          partition: partitions[batch % partitions.length],
          device: `d${i % DEVICES}`,
          score: 10 * random(),
          values: Object.fromEntries(names.map((name) => [name, Math.round(1e4 * random()) / 100])),
        }),
      );
      await put(lake, ...own);
    }
    await local.exchange();

    for (const args of [
      ...EXPORT_FORMATS.map((format) => ['export', '--format', format, '--out', devNull]),
      ['query', 'SELECT device, avg(v0), max(score) FROM readings GROUP BY device', '--csv'],
    ]) {
      const stackFlags = ['--stack', local.stackName, '--endpoint-url', local.endpoint];
      const env = {
        AWS_ACCESS_KEY_ID: 'test',
        AWS_SECRET_ACCESS_KEY: 'test',
        AWS_REGION: local.region,
      };
      const run = await measureWeir([...args, ...stackFlags], env);
      rows.push([args.slice(0, 3).join(' '), run.processorSeconds.toFixed(1), run.peakMegabytes]);
    }
  } finally {
    await local.stop();
  }
  print(table(['', 'busy seconds', 'peak MB'], rows));
}
