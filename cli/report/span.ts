import type { Decision } from '../../lib/run/replay.js';

/** From a file's earliest time to its latest. A time counts only as far as the row beside it reaches, so a wild one does not. */
export class Span {
  private before: number | null = null;
  private from = Infinity;
  private to = -Infinity;

  /** Null for a file with fewer than two times. */
  get ends(): [from: number, to: number] | null {
    const { from, to } = this;
    return to === -Infinity ? null : [Math.min(from, to), Math.max(from, to)];
  }

  add({ reading: { time } }: Decision): void {
    if (time === null) return;
    if (this.before !== null) {
      this.from = Math.min(this.from, Math.max(time, this.before));
      this.to = Math.max(this.to, Math.min(time, this.before));
    }
    this.before = time;
  }
}
