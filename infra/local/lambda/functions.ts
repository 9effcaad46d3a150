import pLimit from 'p-limit';
import { WeirError } from '../../../lib/errors.js';
import type { Endpoint } from '../endpoint.js';
import type { FunctionDefinition } from './definitions.js';
import { writeLog, type LogListeners } from './logs.js';
import type { Outcome } from './runtime.js';
import { Sandbox } from './sandbox.js';

/** Each takes some 30 MB, so a stack of many partitions shares this many. */
const MAX_SANDBOXES = 24;

export interface Invocation extends Outcome {
  readonly function: FunctionDefinition;
  readonly event: object;
  /** Whether a sandbox was started for it. */
  readonly cold: boolean;
}

interface FunctionSettings extends LogListeners {
  readonly logFile?: string;
  readonly onInvocation?: (invocation: Invocation) => void;
}

/** Lambda: starts sandboxes on demand and keeps them warm. */
export class Functions {
  private readonly limit = pLimit(MAX_SANDBOXES);
  private readonly busy = new Set<Sandbox>();
  /** The longest idle comes first. */
  private idle: Sandbox[] = [];

  constructor(
    private readonly definitions: readonly FunctionDefinition[],
    private readonly endpoint: Endpoint,
    private readonly settings: FunctionSettings,
  ) {}

  find(arnOrName: string): FunctionDefinition {
    const found = this.definitions.find(({ arn }) => `:${arn}`.endsWith(`:${arnOrName}`));
    if (!found) throw new WeirError(`The template has no function ${arnOrName}.`);
    return found;
  }

  invoke(arnOrName: string, event: object): Promise<Outcome> {
    const definition = this.find(arnOrName);
    return this.limit(async () => {
      const warm = this.takeWarm(definition);
      const sandbox = warm ?? this.startCold(definition);
      this.busy.add(sandbox);
      const outcome = await sandbox.invoke(event);
      this.busy.delete(sandbox);
      this.idle.push(sandbox);
      if (outcome.error) this.log(definition, outcome.error);
      this.settings.onInvocation?.({ ...outcome, function: definition, event, cold: !warm });
      return outcome;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.idle, ...this.busy].map((sandbox) => sandbox.end('Stopped')));
  }

  private takeWarm(definition: FunctionDefinition): Sandbox | undefined {
    this.idle = this.idle.filter(({ alive }) => alive);
    const index = this.idle.findLastIndex((sandbox) => sandbox.definition === definition);
    return index < 0 ? undefined : this.idle.splice(index, 1)[0];
  }

  private startCold(definition: FunctionDefinition): Sandbox {
    if (this.idle.length + this.busy.size >= MAX_SANDBOXES) void this.idle.shift()?.end('Evicted');
    return new Sandbox(definition, this.endpoint, (text) => this.log(definition, text));
  }

  private log({ name }: FunctionDefinition, output: string): void {
    writeLog(this.settings, this.settings.logFile, name, output);
  }
}
