import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from '../../lib/config/config.js';
import { removeAtExit } from '../../lib/exit.js';
import { REGION, type Call, type Dispatch, type Reply } from './calls.js';
import { Endpoint } from './endpoint.js';
import { defineFunctions } from './lambda/definitions.js';
import { Functions } from './lambda/functions.js';
import { Triggers } from './lambda/triggers.js';
import { migrateFolder } from './migrate.js';
import { DEFAULTS, type LocalStack, type LocalStackOptions } from './options.js';
import { removeQueues } from './removed-queues.js';
import { makeScratchFolder } from './scratch.js';
import { Broker } from './services/broker.js';
import { Buckets, type ObjectInput } from './services/buckets.js';
import { controlPlane } from './services/control-plane.js';
import { Queues } from './services/queues.js';
import { Rules } from './services/rules.js';
import { readSecret } from './services/secrets.js';
import { Tables } from './services/tables.js';
import { Deployment } from './template/deployment.js';
import { synthesizeApart } from './template/synthesize.js';

export type { LocalSettings, LocalStack, LocalStackOptions } from './options.js';

type Defer = (cleanup: () => unknown) => void;

/** Runs a synthesized stack, with its real bundles, on emulators in this process. */
export async function startLocalStack(options: LocalStackOptions): Promise<LocalStack> {
  if ('config' in options) parseConfig(options.config);

  const cleanups: (() => unknown)[] = [];
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= unwind(cleanups));
  try {
    return { ...(await assemble(options, (cleanup) => cleanups.push(cleanup))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Runs every cleanup, last first, even if one fails. */
async function unwind(cleanups: (() => unknown)[]): Promise<void> {
  try {
    await cleanups.pop()?.();
  } finally {
    if (cleanups.length > 0) await unwind(cleanups);
  }
}

async function assemble(
  options: LocalStackOptions,
  defer: Defer,
): Promise<Omit<LocalStack, 'stop'>> {
  const settings = { ...DEFAULTS, ...options };
  const { dataDir, interceptors = [], secrets = {} } = settings;
  if (dataDir) mkdirSync(dataDir, { recursive: true });

  // What can be refused, a locked folder or a taken port, comes before the wait for synthesis.
  const tables = await Tables.open(dataDir && join(dataDir, 'tables'));
  defer(() => tables.close());
  const scratch = makeScratchFolder(dataDir);
  defer(removeAtExit(scratch));
  const broker = new Broker((text) => options.onWarning?.(text));
  defer(() => broker.close());
  await broker.listen(options.mqttPort ?? 0);
  const endpoint = new Endpoint();
  defer(() => endpoint.close());
  await endpoint.listen(options.httpPort ?? 0);

  const assembly =
    'assembly' in options
      ? options.assembly
      : await synthesizeApart({ config: options.config, directory: join(scratch, 'cdk.out') });
  const deployment = new Deployment(assembly, endpoint.url);

  const queues = new Queues(endpoint.url);
  defer(() => queues.close());
  await Promise.all([tables.create(deployment), queues.create(deployment)]);
  if (dataDir) await queues.keepIn(dataDir);
  const buckets = new Buckets(join(dataDir ?? scratch, 'buckets'));

  async function route(call: Call): Promise<Reply> {
    const { service, action } = call;
    if (service === 'dynamodb') return tables.dispatch(call);
    if (service === 'sqs' || service === 'sns') return queues.dispatch(call);
    if (service === 's3') return buckets.answer(call as Call<ObjectInput>);
    if (service === 'iot' && !action.includes('TopicRule')) return broker.dispatch(call);
    if (service === 'ssm' || service === 'secretsmanager') return readSecret(secrets, call);
    return controlPlane(deployment, call);
  }
  // The first interceptor is the outermost.
  const dispatch = interceptors.reduceRight<Dispatch>(
    (next, outer) => (call) => outer(call, next),
    route,
  );
  endpoint.dispatch = dispatch;
  broker.rules = new Rules(deployment, dispatch);

  const definitions = defineFunctions(deployment, scratch, settings.settleSeconds);
  const logFile = dataDir && join(dataDir, 'functions.log');
  const functions = new Functions(definitions, endpoint, { ...settings, logFile });
  defer(() => functions.close());
  const host = { deployment, functions, queues, dispatch };
  await removeQueues(host);
  const triggers = new Triggers(host, settings);
  defer(() => triggers.stop());

  const stack: Omit<LocalStack, 'stop'> = {
    endpoint: endpoint.url,
    mqttUrl: `mqtt://${broker.address}`,
    stackName: deployment.stackName,
    region: REGION,
    resources: deployment.resources,
    outputs: deployment.outputs,
    step: (queueName, most) => triggers.step(queueName, most),
    depths: () => Promise.resolve(queues.depths()),
    exchange: () => triggers.schedule.fire(),
    drain: (drainOptions) => triggers.drain(drainOptions),
    closeIntake: () => broker.closeIntake(),
  };
  if (settings.migrates) await migrateFolder(stack, tables.found, settings.stepwise);
  return stack;
}
