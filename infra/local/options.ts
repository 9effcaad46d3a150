import type { FleetInput } from '../../lib/config/config.js';
import type { Interceptor } from './calls.js';
import type { Invocation } from './lambda/functions.js';
import type { LogListeners } from './lambda/logs.js';
import type { Pace } from './lambda/mapping.js';
import type { Outcome } from './lambda/runtime.js';
import type { DrainOptions } from './lambda/triggers.js';
import type { QueueDepth } from './services/queues.js';
import type { Assembly, Resource } from './template/deployment.js';

export interface LocalSettings extends Partial<Pace>, LogListeners {
  /** Keeps the tables, queues, buckets and logs, even if the process is killed. @default nothing outlives the stack */
  readonly dataDir?: string;
  /** @default any free port */
  readonly mqttPort?: number;
  /** Of the AWS endpoint. @default any free port */
  readonly httpPort?: number;
  /** Seconds between exchanges. With 0, only `exchange()` and `drain()` run one. */
  readonly exchangeSeconds?: number;
  /** The settle time of the device types that state none. */
  readonly settleSeconds?: number;
  /** How many readers share each inbox, as on AWS. With one, the sort sees messages in the order of their arrival. */
  readonly pollers?: number;
  /** No queue is polled: each batch waits for `step()` or `drain()`. */
  readonly stepwise?: boolean;
  /** With false, a data folder of an earlier release waits for `weir migrate`, as a stack on AWS does. */
  readonly migrates?: boolean;
  /** The webhooks' addresses and keys, by their references in the configuration. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** See every AWS call: the functions', the mappings', the rules' and the operator's. */
  readonly interceptors?: readonly Interceptor[];
  readonly onInvocation?: (invocation: Invocation) => void;
  /** Told of a publication that IoT Core would refuse, or drop without a word. */
  readonly onWarning?: (text: string) => void;
}

/** What to run: the stack for a configuration, or one that is already synthesized. */
export type LocalStackOptions = LocalSettings &
  ({ readonly config: FleetInput } | { readonly assembly: Assembly });

export interface LocalStack {
  /** The URL of every AWS API, for `AWS_ENDPOINT_URL`. */
  readonly endpoint: string;
  readonly mqttUrl: string;
  readonly stackName: string;
  readonly region: string;
  /** Of the template and its nested templates, resolved. */
  readonly resources: readonly Resource[];
  readonly outputs: Readonly<Record<string, string>>;
  depths(): Promise<QueueDepth[]>;
  /** In a stepwise stack, delivers one batch of at most so many of a queue's messages, and gives its size. */
  step(queueName: string, most?: number): Promise<number>;
  /** Fires the schedule now. */
  exchange(): Promise<Outcome[]>;
  /** Waits until the functions have worked off their queues and an exchange has merged the result. */
  drain(options?: DrainOptions): Promise<void>;
  /** Refuses further publications from outside, so that a drain can end. */
  closeIntake(): Promise<void>;
  /** Lets running invocations end, and closes everything. A data folder keeps what is still queued. */
  stop(): Promise<void>;
}

export const DEFAULTS = {
  exchangeSeconds: 2,
  batchWindowSeconds: 0.1,
  retrySeconds: 2,
  concurrency: 2,
  settleSeconds: 3,
  pollers: 1,
  stepwise: false,
  migrates: true,
} as const;
