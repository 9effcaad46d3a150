/** The inside of a sandbox: what Lambda's Node runtime does, in a worker thread. */
import { randomUUID } from 'node:crypto';
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import type { Context } from 'aws-lambda';
import { setClock } from '../clock.js';

export interface RuntimeSetup {
  /** The handler's module, as a file URL, and its export. */
  readonly module: string;
  readonly handler: string;
  readonly arn: string;
}

export type HostMessage = InvokeMessage | 'exit';

export interface InvokeMessage {
  readonly event: object;
  /** In milliseconds since 1970. */
  readonly deadline: number;
  /** What the host's clock is set to, if it does not run by itself. */
  readonly now?: number;
}

export interface Outcome {
  readonly response?: unknown;
  /** Why the invocation failed, if it did. */
  readonly error?: string;
  /** The time in the handler that was not spent waiting. */
  readonly busyMilliseconds: number;
  /** The sandbox's heap and buffers afterwards, garbage included. */
  readonly memoryBytes: number;
}

export type RuntimeMessage = { readonly output: string } | { readonly outcome: Outcome };

type Handler = (event: object, context: Partial<Context>) => Promise<unknown>;

const setup = workerData as RuntimeSetup;
const post = (message: RuntimeMessage): void => parentPort?.postMessage(message);

// Output shares the outcome's channel, so that an invocation's logs arrive before its end.
for (const stream of [process.stdout, process.stderr]) {
  stream.write = (chunk: string | Uint8Array): boolean => {
    post({ output: Buffer.from(chunk).toString() });
    return true;
  };
}

const { [setup.handler]: handler } = (await import(setup.module)) as Record<string, Handler>;
parentPort?.on('message', (message: HostMessage) => {
  // In a worker, this ends only the thread.
  if (message === 'exit') process.exit();
  void invoke(message);
});

async function invoke({ event, deadline, now }: InvokeMessage): Promise<void> {
  if (now !== undefined) setClock(now);
  const before = performance.eventLoopUtilization();
  const cpuBefore = process.cpuUsage();
  let result: Pick<Outcome, 'response' | 'error'>;
  try {
    // Lambda returns JSON, and so drops whatever JSON cannot hold.
    const response = JSON.stringify(await handler(event, context(deadline)));
    result = { response: JSON.parse(response ?? 'null') };
  } catch (error) {
    result = { error: String(error) };
  }
  const { active } = performance.eventLoopUtilization(before);
  // On a crowded machine a thread looks busy while it waits for a core. The process's time is a cap.
  const { user, system } = process.cpuUsage(cpuBefore);
  const busyMilliseconds = Math.min(active, (user + system) / 1000);
  const heap = getHeapStatistics();
  const memoryBytes = heap.used_heap_size + heap.external_memory;
  post({ outcome: { ...result, busyMilliseconds, memoryBytes } });
}

function context(deadline: number): Partial<Context> {
  return {
    awsRequestId: randomUUID(),
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: process.env.AWS_LAMBDA_FUNCTION_VERSION,
    invokedFunctionArn: setup.arn,
    memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => Math.max(0, deadline - Date.now()),
  };
}
