/**
 * A user's program, written against the released package. `npm run typecheck` compiles it against
 * today's, and it is never run. If it stops compiling, mend the package and not this file.
 */
import type { App } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Weir, WeirStack, type AttachOptions, type WeirProps } from 'weir-iot';
import * as lib from 'weir-iot/lib';

const props: WeirProps = {
  $schema: 'weir.config.schema.json',
  name: 'plant',
  partitions: ['north', { name: 'south', topic: 'tele/+/#', deviceLevel: 2, available: true }],
  variables: {
    temperature: { type: 'numeric', unit: '°C', min: -40, max: 85, missing: [-200, 'n/a'] },
    humidity: { path: 'BME280.Humidity', required: true, flatline: 9, weight: 2 },
    load: { type: 'ordinal', levels: ['low', 'high'] },
    mode: { type: 'nominal' },
    door: { type: 'binary' },
  },
  gate: {
    profile: 'paper',
    rejectRate: 0.01,
    warmup: 100,
    observeOnly: true,
    adoption: 'manual',
    margin: 0.1,
    densityThreshold: 1e-4,
    fuzzy: { rules: { high: ['high', 'medium', 'low'] }, upperWidth: 0.6, lowerWidth: 0.3 },
    seed: 2,
  },
  payload: { device: false, time: 'at', id: 'seq', timeZone: 'UTC', dateOrder: 'dmy' },
  summaries: {
    subscriptions: [
      { subscriber: 'ops', entity: 'pump-7', id: 'pump', destination: 'pager', pinned: ['alarm'] },
      { subscriber: 'ops', entity: '*', k: 3, windowSize: 9, maxWait: 5, ranking: 'Diversity' },
      { subscriber: 'ops', entity: 'fan', onlyChanges: true, expiresAt: '2030-01-31T12:00:00Z' },
    ],
    destinations: { pager: { type: 'sns', arn: undefined } },
    aliases: { 'b-17': ['North boiler'] },
    synonyms: [['humidity', 'rh']],
    singleValued: ['state'],
    multiValued: ['tag'],
    unhealthyAfter: 3,
  },
  retention: { readingsDays: 30, quarantineDays: 7 },
  deployment: {
    batchWindowSeconds: 1,
    batchSize: 10,
    maxConcurrency: 2,
    memoryMb: 1024,
    exchangeMinutes: 2,
    iotRules: true,
    iotEndpoint: 'iot.example.com',
    alarmEmail: 'ops@example.com',
    layer: false,
  },
};

interface SiteProps extends WeirProps {
  readonly site: string;
}

export function configure(site: SiteProps): Record<string, unknown> {
  const input: lib.ConfigInput = site;
  input.partitions.push(site.site);
  input.variables.pressure = {};
  input.gate = { ...input.gate, warmup: 500 } satisfies WeirProps['gate'];
  const copy: WeirProps = input;
  return copy;
}

export function deploy(app: App, queue: IQueue, handler: IFunction): (string | undefined)[] {
  const stack = new WeirStack(app, props);
  const weir = new Weir(stack, 'Other', props);
  const options: AttachOptions = { partitions: ['north'], deadLetterQueue: queue };
  weir.attachQueue(queue);
  stack.weir.attachFunction(handler, options);

  const { tables, summaries, partitions } = weir;
  const north = partitions.get('north');
  const { state, ledger, readings, quarantine } = tables;
  const { facts, requests, deliveries, summarise, subscribe, deliver } = summaries;
  return [
    weir.config.name,
    ...[state, ledger, readings, quarantine, tables.summaries].map((table) => table.tableName),
    ...[weir.deadLetters, north?.inbox, north?.storeQueue].map((each) => each?.queueUrl),
    ...[facts, requests, deliveries, summaries.destinationQueues.get('a')].map((q) => q?.queueUrl),
    ...[weir.store, weir.exchange, north?.gate].map((each) => each?.functionArn),
    ...[summarise, subscribe, deliver].map((each) => each.functionArn),
    ...[weir.alarmTopic, summaries.destinationTopics.get('b')].map((topic) => topic?.topicArn),
    ...[weir.publisherPolicy, weir.subscriberPolicy, north?.devicePolicy].map((p) => p?.policyName),
  ];
}

export function judge(payload: Uint8Array, decisions: lib.Decision[]): unknown[] {
  const config: lib.Config = lib.parseConfig(props, 'props');
  const values: lib.Value[] = [21, 40, 'low', null, true];
  const reading: lib.Reading = { device: 'boiler-7', time: null, id: '1', values };
  const unreadable: lib.Unreadable = { device: null, time: null, reason: 'a', detail: 'b' };

  const replay = new lib.Replay(config, { onDecision: (d) => decisions.push(d), exchangeEvery: 9 });
  const decode = lib.readingsDecoder(config);
  for (const input of decode({ payload, topic: 't', partition: 'north', receivedAt: 0 })) {
    replay.push(input);
  }
  replay.push(unreadable, 2);
  replay.finish();

  const snapshot: lib.Snapshot = replay.snapshot ?? lib.fit(config, [reading]);
  const gate = new lib.Gate(config, snapshot);
  const history: lib.DeviceHistory = lib.newHistory();
  const judged = gate.judge(reading, 'north', history);
  const learner: lib.Learner = gate.learner();
  learner.add(reading, judged);
  const deltas: lib.Delta[] = learner.drain();
  const { verdict, partition, score, reason, detail }: lib.Verdict = judged;
  return [
    [verdict, partition, score, reason, detail],
    decisions.map((decision) => [decision.row, decision.reading, decision.verdict, decision.gate]),
    lib.exchange(config, snapshot, deltas) satisfies lib.Snapshot,
    gate.route(reading, null) satisfies string,
    gate.threshold - gate.thresholdAt(0.05),
    [config.partitions[0].name, config.variables[0].type, config.gate.rejectRate],
  ];
}

export function summarise(payload: Uint8Array, fact: lib.Fact): lib.Notification[] {
  const engine = new lib.SummaryEngine(lib.parseConfig(props).summaries);
  lib.decodeFacts({ payload, topic: 't', receivedAt: 0 }, { timeZone: 'UTC' });
  return [...engine.publish(lib.received(fact, 0, 0)), ...engine.closeDue(1), ...engine.closeAll()];
}

export async function operate(report: (...facts: unknown[]) => void): Promise<void> {
  const stack: lib.Stack = await lib.connect({ stackName: 'weir-plant', region: 'eu-west-1' });
  const { rows, accepted, warmup, model, queues, devices }: lib.Status = await lib.status(stack);
  report(stack.config.name, rows, accepted, warmup?.held, model?.threshold, queues.inbox, devices);

  const span = { device: 'boiler-7', from: 0, to: 1 };
  for await (const stored of lib.readings(stack, { ...span, partitions: ['north'] })) {
    const { key, partition, device, time, score, flag, values }: lib.StoredReading = stored;
    report(key, partition, device, time, score, flag, values.temperature);
  }
  for await (const entry of lib.quarantined(stack, { ...span, reason: 'range', kind: 'fact' })) {
    const { id, verdict, reason, detail, home, values, payload }: lib.Quarantined = entry;
    const [{ outcome }] = await lib.release(stack, [id], { force: true, onProgress: report });
    report(verdict, reason, detail, home, values, payload, outcome);
  }

  const { id } = await lib.subscribe(stack, { subscriber: 'ops', entity: 'fan', expiresIn: 60 });
  report((await lib.listSubscriptions(stack))[0].origin, await lib.unsubscribe(stack, 'ops', id));
}

export const keysOf = ({ readings }: lib.AcceptedReadings): string[] => readings.map((r) => r.key);

export const problemsOf = (error: lib.WeirError): readonly string[] =>
  error instanceof lib.ConfigError ? error.problems : [error.message];
