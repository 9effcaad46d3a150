/**
 * The configuration as an editor shows it. Each file here documents the schema of the same name in
 * the folder above. To add a setting, add it to both: the compiler checks that their types agree,
 * and a test that every field has help and states the schema's default.
 *
 * These are object types and not interfaces, so that they can be given where a `Record` is wanted.
 */
import type { GateInput } from './gate.js';
import type { PartitionInput } from './partitions.js';
import type { PayloadInput } from './payload.js';
import type { DeploymentInput, RetentionInput } from './stack.js';
import type { SummariesInput } from './summaries.js';
import type { VariableInput } from './variables.js';

/** What `weir.config.json` holds. */
export type ConfigInput = {
  /**
   * The JSON schema by which an editor completes the file. Weir ignores it.
   * @default - none
   */
  $schema?: string;
  /** Names the stack, its topics and its queues: a letter, then up to 23 letters, digits, - or _. */
  name: string;
  /** The 1 to 100 partitions that readings are sorted into. A string is a partition's name. */
  partitions: (string | PartitionInput)[];
  /** The 1 to 128 variables of a reading, by name. */
  variables: Record<string, VariableInput>;
  /**
   * How readings are judged.
   * @default {}
   */
  gate?: GateInput;
  /**
   * Where a payload has its device, time and id.
   * @default {}
   */
  payload?: PayloadInput;
  /**
   * Subscriptions to summaries, their destinations and their vocabulary.
   * @default {}
   */
  summaries?: SummariesInput;
  /**
   * How long readings are kept.
   * @default {}
   */
  retention?: RetentionInput;
  /**
   * Batching, memory, alarms and the switches for LocalStack.
   * @default {}
   */
  deployment?: DeploymentInput;
};
