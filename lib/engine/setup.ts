import type { Config } from '../config/config.js';
import type { Group } from '../config/groups.js';

/** The part of a configuration that the gate needs. */
export interface GateSetup extends Pick<Config, 'partitions' | 'variables' | 'gate'> {
  readonly groups?: readonly Group[];
  readonly rules?: Config['rules'];
}
