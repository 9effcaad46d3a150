import { Worker } from 'node:worker_threads';
import { packagePath } from '../../../lib/package.js';
import { clockSetting } from '../clock.js';
import type { Endpoint } from '../endpoint.js';
import type { FunctionDefinition } from './definitions.js';
import type { HostMessage, Outcome, RuntimeMessage, RuntimeSetup } from './runtime.js';

const STUCK_MILLISECONDS = 5000;

/** One instance of a function: a worker thread that takes one invocation at a time. */
export class Sandbox {
  alive = true;
  private readonly worker: Worker;
  private readonly exited: Promise<unknown>;
  private readonly accessKey: string;
  private settle?: (outcome: Outcome) => void;

  constructor(
    readonly definition: FunctionDefinition,
    private readonly endpoint: Endpoint,
    onOutput: (text: string) => void,
  ) {
    const { name, role, arn, module, handler, environment, memoryMegabytes } = definition;
    const kill = (): void => void this.end('The function was killed');
    this.accessKey = endpoint.issueKey({ type: 'function', name, role, kill });
    this.worker = new Worker(packagePath('dist/infra/local/lambda/runtime.js'), {
      workerData: { module, handler, arn } satisfies RuntimeSetup,
      env: { ...environment, AWS_ACCESS_KEY_ID: this.accessKey, AWS_SECRET_ACCESS_KEY: 'local' },
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: memoryMegabytes },
    });
    this.exited = new Promise((resolve) => this.worker.once('exit', resolve));
    this.worker.on('message', (message: RuntimeMessage) => {
      if ('output' in message) onOutput(message.output);
      else if (this.alive) this.settle?.(message.outcome);
    });
    this.worker.on('error', (error) => void this.end(String(error)));
    this.worker.on('exit', (code) => void this.end(`The runtime exited with status ${code}`));
  }

  /** Never rejects: a failure of any kind is an outcome. */
  async invoke(event: object): Promise<Outcome> {
    const { timeoutSeconds } = this.definition;
    const timeout = timeoutSeconds * 1000;
    const timer = setTimeout(() => void this.end(`Timed out after ${timeoutSeconds} s`), timeout);
    const outcome = await new Promise<Outcome>((resolve) => {
      this.settle = resolve;
      const deadline = Date.now() + timeout;
      this.worker.postMessage({ event, deadline, now: clockSetting() } satisfies HostMessage);
    });
    clearTimeout(timer);
    return outcome;
  }

  /** Ends the thread, failing any invocation in progress with `reason`. */
  async end(reason: string): Promise<void> {
    if (!this.alive) return;
    this.alive = false;
    this.endpoint.revokeKey(this.accessKey);
    // Terminating a thread while it sets up zlib aborts the whole of Node, so it is asked first.
    const stuck = setTimeout(() => void this.worker.terminate(), STUCK_MILLISECONDS);
    this.worker.postMessage('exit' satisfies HostMessage);
    await this.exited;
    clearTimeout(stuck);
    this.settle?.({ error: reason, busyMilliseconds: 0, memoryBytes: 0 });
  }
}
