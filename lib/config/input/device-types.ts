import type { GateInput } from './gate.js';
import type { PartitionInput } from './partitions.js';
import type { PayloadInput } from './payload.js';
import type { VariableInput } from './variables.js';

export type DeviceTypeInput = {
  /**
   * The partitions that its readings are sorted into, whose names no other type may use. A number
   * names them after the type: `meter-1`, `meter-2` and so on.
   */
  partitions: number | (string | PartitionInput)[];
  /** The 1 to 128 variables of its readings, by name. */
  variables: Record<string, VariableInput>;
  /**
   * How its readings are judged. What is left out here comes from the top-level `gate`.
   * @default - the top-level `gate`
   */
  gate?: GateInput;
  /**
   * How its messages are read. What is left out here comes from the top-level `payload`.
   * @default - the top-level `payload`
   */
  payload?: PayloadInput;
};
