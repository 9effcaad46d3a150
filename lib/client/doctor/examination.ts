import type { clientOptions } from '../../aws/client-options.js';
import type { Stack } from '../../store/stack.js';
import type { Deadline } from './deadline.js';
import type { Deployed } from './deployed.js';

/** What every check is given. */
export interface Examination {
  readonly stack: Stack;
  readonly deployed: Deployed;
  readonly deadline: Deadline;
  /** For the constructor of an SDK client. */
  readonly sdk: ReturnType<typeof clientOptions>;
}
