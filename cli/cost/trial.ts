import mqtt from 'mqtt';
import { setClock } from '../../infra/local/clock.js';
import { startLocalStack } from '../../infra/local/index.js';
import { IOT } from '../../lib/aws/service-limits.js';
import { connect } from '../../lib/client/connect.js';
import { parseConfig, type Config, type FleetInput } from '../../lib/config/config.js';
import { withOnlyType } from '../../lib/config/device-types.js';
import { UsageError, WeirError } from '../../lib/errors.js';
import { feedTemplate } from '../../lib/config/feed-topic.js';
import { encodeReadings } from '../../lib/ingest/payloads/index.js';
import { settleSecondsOnAws } from '../../lib/store/lake/pace.js';
import { localOptions } from '../connect.js';
import { counted } from '../terminal.js';
import { Driver, WARMUP, type Trial } from './driver.js';
import { Fleet } from './fleet.js';
import { Meter } from './meter.js';
import type { Traffic } from './traffic.js';

/** Messages of one shape differ a little in their digits. */
const SIZE_MARGIN = 0.02;

/** Meters a sample of the first device type's traffic on a local stack. It stops the process's clock. */
export async function runTrial(input: FleetInput, traffic: Traffic): Promise<Trial> {
  const given = parseConfig(input);
  checkMessageSize(given, traffic);
  const meter = new Meter();
  let failure: string | undefined;
  setClock(Date.now());
  const local = await startLocalStack({
    config: {
      ...withOnlyType(input, given.type, { gate: { warmup: WARMUP.devices * WARMUP.readings } }),
      feed: input.feed && trialFeed(input.name, input.feed),
      deployment: { ...input.deployment, iotRules: true, shards: 1 },
    },
    stepwise: true,
    exchangeSeconds: 0,
    settleSeconds: settleSecondsOnAws(given.weir),
    interceptors: [meter.interceptor],
    onLog: meter.onLog,
    onInvocation(invocation) {
      failure ??= invocation.error;
      meter.onInvocation(invocation);
    },
  });
  try {
    const stack = await connect(localOptions(local));
    const device = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
    const driver = new Driver({ local, stack, device, meter }, given, traffic);
    const trial = await driver.run().finally(() => device.endAsync(true));
    if (failure) throw new WeirError(`A function failed during the trial run: ${failure}`);
    return trial;
  } finally {
    await local.stop();
  }
}

/** The template may name another type's tags. All that bears on the cost is whether it has `{variable}`. */
function trialFeed(name: string, { topic = '' }: { topic?: string }): { topic: string } {
  return { topic: feedTemplate(name) + (topic.includes('{variable}') ? '/{variable}' : '') };
}

function checkMessageSize(config: Config, traffic: Traffic): void {
  const { readingsPerMessage } = traffic;
  const fleet = new Fleet({ ...traffic, ...config, devices: 1, prefix: 'sensor', seed: 1 });
  const { length } = encodeReadings(config, fleet.next(readingsPerMessage));
  if (length * (1 + SIZE_MARGIN) <= IOT.payloadBytes) return;
  throw new UsageError(
    `A message of ${counted(readingsPerMessage, 'such reading')} has about ${length} bytes, ` +
      `and IoT Core takes ${IOT.payloadBytes}. Give fewer with --readings-per-message.`,
  );
}
