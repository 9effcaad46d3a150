import { clamp } from '../../maths/numbers.js';
import type { Revision } from '../../model/revision.js';
import type { Value } from '../../model/values.js';
import type { Columns, BriefFinding } from './column.js';
import { AHEAD, BEHIND, WAIT } from './features.js';
import type { Judge, Judged } from './judge.js';

/**
 * A device's readings are judged in blocks, since each block costs a look at the values around it.
 * All devices together hold about `inAll`, so a large fleet has small blocks.
 */
const BLOCK = { least: AHEAD, most: 4000, inAll: 50_000 };

/** How far a model has come with a device. */
export interface Progress {
  /** The time of the last reading that it has judged, and of the first that it needs to go on. */
  readonly through: number;
  readonly needsFrom: number;
  /** On a stack, when it came this far. */
  readonly at?: number;
  /** When the device was last heard, if it has gone quiet and all that it sent is judged. */
  readonly doneWith?: number;
}

export interface Block extends Progress {
  readonly device: string;
  /** Its indices into the columns are valid only during the call. */
  readonly judged: readonly Judged[];
}

interface FollowedDevice {
  readonly columns: Columns;
  through: number;
  /** How many readings have come since it was last judged. */
  fresh: number;
  hasBegun: boolean;
}

/** Lets a model follow a stream of judged readings, each device's in time order, in bounded memory. */
export class Follower {
  private readonly devices = new Map<string, FollowedDevice>();

  constructor(
    private readonly judge: Judge,
    private readonly onBlock: (block: Block) => void,
  ) {}

  /** @param isJudged False for an earlier reading that is given only as context. */
  add(
    device: string,
    time: number,
    values: readonly Value[],
    findings: readonly BriefFinding[],
    isJudged = true,
  ): void {
    const { devices, judge } = this;
    let followed = devices.get(device);
    if (!followed) {
      followed = { columns: judge.newColumns(), through: -Infinity, fresh: 0, hasBegun: false };
      devices.set(device, followed);
    }
    const { columns } = followed;
    if (!columns.add(time, values, judge.places, findings)) {
      if (!columns.needsRestart) return;
      this.judgeUntil(device, followed, columns.newest);
      return void devices.delete(device);
    }
    followed.hasBegun ||= isJudged;
    if (!followed.hasBegun) followed.through = time;
    if (++followed.fresh >= clamp(BLOCK.inAll / devices.size, BLOCK.least, BLOCK.most))
      this.judgeUntil(device, followed, judgeableUntil(columns));
  }

  revise(revision: Revision): void {
    this.devices.get(revision.device)?.columns.revise(revision);
  }

  /** @param hasEnded Whether no more of a device's readings are to be waited for. */
  flush(hasEnded: (device: string) => boolean = () => true): void {
    for (const [device, followed] of this.devices) {
      const { columns } = followed;
      const through = hasEnded(device) ? columns.newest : judgeableUntil(columns);
      this.judgeUntil(device, followed, through);
    }
  }

  private judgeUntil(device: string, followed: FollowedDevice, through: number): void {
    const { columns, through: after } = followed;
    Object.assign(followed, { fresh: 0, through: Math.max(through, after) });
    const unneeded = columns.all.map((column) =>
      Math.max(column.countUpTo(followed.through) - BEHIND, 0),
    );
    const needsFrom = Math.min(
      through,
      ...columns.all.map(({ times }, i) => times[unneeded[i]] ?? Infinity),
    );
    if (through > after) {
      const judged = this.judge.judge(device, columns, after, through);
      this.onBlock({ device, through, needsFrom, judged });
    }
    columns.all.forEach((column, i) => column.dropFirst(unneeded[i]));
  }
}

/** The time up to which no later reading can change how a device's values are described. */
function judgeableUntil({ all, newest }: Columns): number {
  const waitingFrom = all.map((column) => {
    const first = Math.max(column.times.length - AHEAD, column.countUpTo(newest - WAIT));
    return column.times[first] ?? Infinity;
  });
  return Math.min(newest, Math.min(...waitingFrom) - 1);
}
