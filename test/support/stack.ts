import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import type { Call, Interceptor } from '../../infra/local/calls.js';
import { startLocalStack, type LocalSettings, type LocalStack } from '../../infra/local/index.js';
import type { Invocation } from '../../infra/local/lambda/functions.js';
import type { LogLine, Metric } from '../../infra/local/lambda/logs.js';
import type { Assembly } from '../../infra/local/template/deployment.js';
import type { WeirStack } from '../../infra/stack.js';
import { parseConfig, type FleetInput } from '../../lib/config/config.js';
import { topics } from '../../lib/names.js';
import { synthesize } from './cdk.js';
import { permissionCheck } from './permissions.js';

export interface TestStackOptions extends LocalSettings {
  config: FleetInput;
  /** Adds to the CDK stack before it is synthesized. */
  extend?: (stack: WeirStack) => void;
}

export type TestStack = Awaited<ReturnType<typeof startTestStack>>;

/** One stack for the enclosing test file or `describe` block. Its fields are set once tests run. */
export function useStack(options: TestStackOptions): TestStack {
  const stack = {} as TestStack;
  beforeAll(async () => void Object.assign(stack, await startTestStack(options)));
  afterAll(() => stack.stop?.());
  return stack;
}

/**
 * A local stack with a connected device. Nothing runs on a timer unless the options say so:
 * exchanges happen in `drain()` and `exchange()`, and a failed message comes back almost at once.
 */
export async function startTestStack({ config: input, extend, ...settings }: TestStackOptions) {
  const config = parseConfig(input);
  const logs: LogLine[] = [];
  const metrics: Metric[] = [];
  const invocations: Invocation[] = [];
  const calls: Call[] = [];
  const permissions = permissionCheck();
  let temporary: Interceptor | undefined;

  const stack = await withAssembly(input, extend, (assembly) =>
    startLocalStack({
      exchangeSeconds: 0,
      batchWindowSeconds: 0.03,
      retrySeconds: 0.05,
      concurrency: 1,
      settleSeconds: 0,
      onLog: (line) => logs.push(line),
      onMetric: (metric) => metrics.push(metric),
      onInvocation: (invocation) => invocations.push(invocation),
      ...settings,
      assembly,
      interceptors: [
        permissions.interceptor,
        (call, next) => (calls.push(call), next(call)),
        (call, next) => (temporary ? temporary(call, next) : next(call)),
        ...(settings.interceptors ?? []),
      ],
    }),
  );
  const device = await mqtt.connectAsync(stack.mqttUrl, { reconnectPeriod: 0 });

  /** Resolves once the rules have queued it. Anything but text or bytes is sent as JSON. */
  async function publish(topic: string, payload: unknown) {
    const isRaw = typeof payload === 'string' || ArrayBuffer.isView(payload);
    const body = isRaw ? Buffer.from(payload as string) : JSON.stringify(payload);
    await device.publishAsync(topic, body, { qos: 1 });
  }

  return {
    ...stack,
    config,
    logs,
    metrics,
    invocations,
    calls,
    publish,
    /** For an SDK client's constructor. */
    sdk: sdkSettings(stack),
    /** For a `weir` command that is given `--stack`. */
    env: { AWS_ENDPOINT_URL: stack.endpoint },

    publishReadings: (name: string, payload: unknown, partition = config.partitions[0].name) =>
      publish(topics.readings(config.weir.name, partition, name), payload),

    /** An array that fills with the JSON published on `filter` from now on. */
    async subscribe(filter: string) {
      const received: { topic: string; body: unknown }[] = [];
      const subscriber = await mqtt.connectAsync(stack.mqttUrl, { reconnectPeriod: 0 });
      subscriber.on('message', (topic, body) =>
        received.push({ topic, body: JSON.parse(String(body)) }),
      );
      await subscriber.subscribeAsync(filter, { qos: 1 });
      return received;
    },

    /** The sum of a metric so far. */
    metric: (name: string) => metrics.reduce((sum, m) => sum + (m.name === name ? m.value : 0), 0),

    /** Runs `work` with one more interceptor in place. */
    async intercepting<Result>(interceptor: Interceptor, work: () => Promise<Result>) {
      temporary = interceptor;
      return work().finally(() => (temporary = undefined));
    },

    /** Fails if a role's policy in the template would have refused any call that was made. */
    async stop() {
      await device.endAsync(true);
      await stack.stop();
      const denied = await permissions.denied(stack.resources);
      if (denied.length > 0) throw new Error(['IAM would deny:', ...denied].join('\n  '));
    },
  };
}

export function sdkSettings({ endpoint, region }: LocalStack) {
  return { endpoint, region, credentials: { accessKeyId: 'test', secretAccessKey: 'test' } };
}

async function withAssembly<Result>(
  config: FleetInput,
  extend: TestStackOptions['extend'],
  start: (assembly: Assembly) => Promise<Result>,
) {
  const directory = mkdtempSync(join(tmpdir(), 'weir-'));
  try {
    const { stackName } = synthesize(config, directory, extend);
    return await start({ directory, stackName });
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

/** Waits for `probe` to give something truthy, and returns that. */
export async function until<Result>(probe: () => Result | Promise<Result>, seconds = 60) {
  const deadline = Date.now() + seconds * 1000;
  while (Date.now() < deadline) {
    const result = await probe();
    if (result) return result as NonNullable<Result>;
    await sleep(20);
  }
  throw new Error(`Still false after ${seconds} s: ${probe}`);
}
