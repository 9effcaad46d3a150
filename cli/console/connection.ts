import { isDeepStrictEqual } from 'node:util';
import type { Stack } from '../../lib/client/index.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import { SECOND } from '../../lib/time.js';
import { RequestError } from './guards.js';
import { refreshSeconds } from './reads.js';
import { SharedReads } from './shared-reads.js';
import { Watches } from './watches.js';

/** The codes by which Node says that the other end is not there. */
const UNREACHABLE = /\b(ECONN|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)/;

/** A stack, and all that the console remembers of it. */
export interface Attached {
  readonly stack: Stack;
  readonly reads: SharedReads;
  readonly watches: Watches;
}

/**
 * The console's hold on its stack. After a failure it looks for the stack again, since a local one
 * that is restarted has a new port, and perhaps a new configuration.
 */
export class Connection {
  private attached: Attached;
  private hasFailed = false;
  private reopening?: Promise<void>;

  constructor(
    stack: Stack,
    private readonly reopen?: () => Promise<Stack>,
  ) {
    this.attached = attach(stack);
  }

  async use<Result>(work: (attached: Attached) => Promise<Result>): Promise<Result> {
    if (this.hasFailed) {
      await (this.reopening ??= this.reattach().finally(() => (this.reopening = undefined)));
    }
    try {
      return await work(this.attached);
    } catch (error) {
      if (error instanceof RequestError || error instanceof WeirError) throw error;
      this.hasFailed = true;
      throw new RequestError(502, describeFailure(error));
    }
  }

  close(): Promise<void> {
    return this.attached.watches.close();
  }

  private async reattach(): Promise<void> {
    // If it cannot be found, the work goes to the old address, and fails there with the cause.
    const found = await this.reopen?.().catch(() => undefined);
    this.hasFailed = false;
    const { stack, watches } = this.attached;
    if (!found || isDeepStrictEqual([found.aws, found.config], [stack.aws, stack.config])) return;
    this.attached = attach(found);
    void watches.close();
  }
}

function attach(stack: Stack): Attached {
  const reads = new SharedReads(refreshSeconds(stack) * SECOND);
  return { stack, reads, watches: new Watches(stack) };
}

function describeFailure(error: unknown): string {
  const { name, code = '' } = error as NodeJS.ErrnoException;
  const isSilent = name === 'TimeoutError' || UNREACHABLE.test(`${code} ${messageOf(error)}`);
  return isSilent ? 'The stack does not answer. It may be stopped or suspended.' : messageOf(error);
}
