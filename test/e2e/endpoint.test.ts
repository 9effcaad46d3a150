/**
 * Runs against the stack WEIR_TEST_STACK at WEIR_TEST_ENDPOINT. Given no endpoint, it starts a local
 * stack with LocalStack's switches.
 */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, quarantined, readings } from '../../lib/client/index.js';
import { publisher, sender } from '../../lib/client/publish.js';
import { take } from '../../lib/collections.js';
import { readConfigFile } from '../../lib/ingest/config-file.js';
import { payloads } from '../support/fleet.js';
import { until, useStack } from '../support/stack.js';

/** A deployed exchange runs once a minute, and the warm-up needs one before any verdict. */
const SETTLE_SECONDS = 300;

const { WEIR_TEST_STACK: stackName = 'weir-plant', WEIR_TEST_ENDPOINT: given } = process.env;
const { input } = readConfigFile('examples/localstack.config.json');
const target = given ? { endpoint: given } : useStack({ config: input, exchangeSeconds: 0.5 });

test(
  'every reading sent is stored once, and the wild value is quarantined',
  async () => {
    const stack = await connect({ stackName, endpoint: target.endpoint });
    // A new device each time, so that the test can run again on the same stack.
    const device = `${randomUUID()}-1`;
    const sent = payloads(device, 0, 200).map(({ time, temperature, humidity }, step) => ({
      device,
      time,
      values: [step === 150 ? 4000 : temperature, humidity],
    }));
    await sender(stack.config, publisher(stack), { batch: 20 })(sent);

    const { stored, refused } = await until(async () => {
      await sleep(250);
      const stored = await take(readings(stack, { device }));
      const refused = await take(quarantined(stack, { device }));
      return stored.length >= sent.length && refused.length > 0 && { stored, refused };
    }, SETTLE_SECONDS);

    const times = (list) => list.map(({ time }) => time).sort();
    expect(times(stored)).toEqual(times(sent));
    expect(times(refused)).toContain(sent[150].time);
    expect(refused.length).toBeLessThan(0.1 * sent.length);
  },
  (SETTLE_SECONDS + 60) * 1000,
);
