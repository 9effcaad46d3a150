import { setTimeout as sleep } from 'node:timers/promises';
import mqtt, { type MqttClient } from 'mqtt';
import type { Interceptor } from '../../infra/local/calls.js';
import { startLocalStack, type LocalStack } from '../../infra/local/index.js';
import { seededRandom } from '../../lib/maths/random.js';
import { destinationResource } from '../../lib/aws/destinations.js';
import { backlog, connect, redrive, type Stack } from '../../lib/client/index.js';
import { typeConfigs } from '../../lib/config/by-type.js';
import { parseConfig } from '../../lib/config/config.js';
import { sum } from '../../lib/maths/numbers.js';
import { topics } from '../../lib/names.js';
import { permissionCheck } from '../support/permissions.js';
import { sdkSettings } from '../support/stack.js';
import { receiveAll } from '../support/queues.js';
import * as audit from './audit.js';
import { Editor } from './editor.js';
import { Faults } from './faults.js';
import { SIGNING_KEY, webhookServer } from '../support/webhooks.js';
import { auditAlarms, auditIncidents, checkpointWitness } from './incidents.js';
import { interleaved, shares, soakConfig, Workload } from './workload.js';

/** Devices wait while this many messages are queued, so that a long soak is a stream. */
const MAX_QUEUED = 400;
/** The pause between exchanges grows with the soak, so that a long one is not mostly exchanges. */
const exchangePause = (readings: number) => Math.max(700, readings / 20);
/** So do its batches, towards those of a deployed stack. In seconds. */
const batchWindow = (readings: number) => Math.min(Math.max(0.05, readings / 50_000), 2);
const DOUBLE_FIRE = 0.3;
const MAX_REDRIVES = 20;

export interface SoakOptions {
  readings: number;
  seed: number;
  /** Placed beneath the faults. */
  sabotage?: Interceptor;
  onProgress?: (sent: number) => void;
}

/** Streams two device types' workloads through a misbehaving local stack, and compares what came out with them. */
export async function soak({ readings, seed, sabotage, onProgress }: SoakOptions) {
  const config = soakConfig(readings);
  const random = seededRandom(seed);
  const workloads = typeConfigs(parseConfig(config).weir).map(
    (own) => new Workload(own, shares(readings)[own.type], random),
  );
  const faults = new Faults(seededRandom(-seed - 1));
  const checkpoints = checkpointWitness();
  const permissions = permissionCheck();
  const server = await webhookServer();
  const refusals = seededRandom(seed + 0.5);
  server.statusOf = () => (faults.enabled && refusals() < 0.05 ? 500 : 200);
  const local = await startLocalStack({
    config,
    secrets: { 'ssm:/url': server.url, 'ssm:/key': SIGNING_KEY },
    exchangeSeconds: 0,
    batchWindowSeconds: batchWindow(readings),
    retrySeconds: 0.1,
    concurrency: 2,
    pollers: 3,
    settleSeconds: 1,
    interceptors: [permissions.interceptor, faults.interceptor, checkpoints.interceptor].concat(
      sabotage ?? [],
    ),
  });
  const device = await mqtt.connectAsync(local.mqttUrl, { reconnectPeriod: 0 });
  try {
    const stack = await connect({ stackName: local.stackName, ...sdkSettings(local) });
    const notifications = [];
    const told = [];
    device.on('message', (topic, body) =>
      (topic.includes('/incidents/') ? told : notifications).push(JSON.parse(String(body))),
    );
    await device.subscribeAsync(topics.incidents(config.name, '+'), { qos: 1 });
    await device.subscribeAsync(`${topics.summaries(config.name, 'soak')}/#`, { qos: 1 });

    const choices = seededRandom(seed + 0.25);
    const editors = workloads.map(
      (own) => new Editor(stack.ofType(own.config.type), own, faults, choices),
    );
    const operate = async () => {
      for (const editor of editors) await editor.editSome();
    };
    await withExchanges(local, faults, { readings, seed }, operate, () =>
      stream(local, device, workloads, onProgress),
    );
    faults.spareSchedule();
    const redriven = await complete(local, stack, operate);
    await operate();
    // Calls that were stalled, or whose function was killed, have landed by the end of this.
    faults.enabled = false;
    const lastRedriven = await complete(local, stack);
    notifications.push(...(await receiveAll(stack, destinationResource(config.name, 'soak'))));

    const types = [];
    for (const editor of editors) {
      const { config: own } = editor.workload;
      types.push({ type: own.type, ...(await audit.auditType(editor)) });
    }
    const report = {
      seed,
      calls: faults.calls,
      faults: faults.faulted,
      faultRate: Number((faults.faulted / faults.calls).toFixed(4)),
      ...total(types.map(({ figures }) => figures)),
      storedByType: Object.fromEntries(types.map(({ type, stored }) => [type, stored.length])),
      redriven: redriven + lastRedriven,
      deadLetters: (await backlog(stack)).deadLetters,
      notifications: audit.auditNotifications(
        workloads[0],
        types.flatMap(({ stored }) => stored),
        notifications,
        await Promise.all(workloads.map((own) => stack.annotations.read(own.config.type))),
      ),
      incidents: await auditIncidents(stack, checkpoints.changes, told),
      alarms: auditAlarms(
        workloads,
        checkpoints.changes,
        server.bodiesAt('/').map(({ data }) => data),
      ),
      deniedCalls: await permissions.denied(local.resources),
      faultsByKind: { ...faults.byKind, ...total(workloads.map(({ resends }) => resends)) },
    };
    return { ...report, problems: problemsIn(report) };
  } finally {
    await device.endAsync(true);
    await local.stop();
    await server.close();
  }
}

/** Adds up figures of one shape, field by field. */
function total<T>(parts: T[]): T {
  if (typeof parts[0] === 'number') return sum(parts as number[]) as T;
  const fields = Object.keys(parts[0]).map((name) => [
    name,
    total(parts.map((part) => part[name])),
  ]);
  return Object.fromEntries(fields);
}

/** The figures of a report that must be 0, and are not. */
function problemsIn(report) {
  const wrong = (prefix: string, figures: object, ...names: string[]) =>
    names.filter((name) => figures[name] > 0).map((name) => `${prefix}${name}: ${figures[name]}`);
  const differences = ['lost', 'duplicated', 'unexpected', 'altered'];
  return [
    ...wrong('', report, ...differences, 'deadLetters'),
    ...wrong('edits.', report.edits, ...differences),
    ...wrong('lake.', report.lake, ...differences),
    ...wrong(
      'statistics.',
      report.statistics,
      'uncounted',
      'countedTwice',
      'misEdited',
      'recountErrors',
      'deviceErrors',
    ),
    ...wrong('notifications.', report.notifications, ...differences),
    ...wrong('incidents.', report.incidents, 'openedTwice', 'lost', 'unexpected', 'untold'),
    ...wrong('alarms.', report.alarms, 'lost', 'unexpected', 'misdelivered'),
    ...report.deniedCalls.map((call) => `denied: ${call}`),
  ];
}

async function stream(
  local: LocalStack,
  device: MqttClient,
  workloads: Workload[],
  onProgress: SoakOptions['onProgress'],
) {
  const queued = async () =>
    (await local.depths())
      .filter(({ name }) => /-(inbox|shards|store|facts)/.test(name))
      .reduce((sum, { ready, inFlight }) => sum + ready + inFlight, 0);

  for (const [topic, payload] of interleaved(workloads)) {
    while ((await queued()) > MAX_QUEUED) await sleep(20);
    await device.publishAsync(topic, payload, { qos: 1 });
    onProgress?.(sum(workloads.map(({ readings }) => readings.length)));
  }
}

/** Keeps the schedule firing, now and then twice at once, and `operate` going, while `work` runs. */
async function withExchanges<T>(
  local: LocalStack,
  faults: Faults,
  { readings, seed }: SoakOptions,
  operate: () => Promise<void>,
  work: () => Promise<T>,
) {
  const random = seededRandom(seed + 0.5);
  let working = true;
  const schedule = (async () => {
    while (working) {
      const twice = random() < DOUBLE_FIRE;
      if (twice) faults.note('exchangeFiredTwice');
      await Promise.all([local.exchange(), twice && local.exchange(), operate()]);
      faults.nextScheduleScale();
      await sleep(exchangePause(readings));
    }
  })();
  try {
    return await work();
  } finally {
    working = false;
    await schedule;
  }
}

/**
 * Drains and redrives until no dead letter is left, and gives how many there were. Edits are made
 * only beside a redrive, since a drain would not end while they went on.
 */
async function complete(local: LocalStack, stack: Stack, operate?: () => Promise<void>) {
  let redriven = 0;
  for (let round = 0; round < MAX_REDRIVES; round++) {
    await local.drain({ delayed: true });
    if ((await backlog(stack)).deadLetters === 0) break;
    const [{ moved }] = await Promise.all([redrive(stack), operate?.()]);
    redriven += moved;
  }
  return redriven;
}
