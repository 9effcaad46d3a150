/** From a file's earliest time to its latest. A time counts only as far as the row beside it reaches, so a wild one does not. */
export class Span {
  private before: number | null = null;
  private from = Infinity;
  private to = -Infinity;

  /** Null for a file with fewer than two times. */
  get ends(): [from: number, to: number] | null {
    return this.to === -Infinity
      ? null
      : [Math.min(this.from, this.to), Math.max(this.from, this.to)];
  }

  add(time: number | null): void {
    if (time === null) return;
    if (this.before !== null) {
      this.from = Math.min(this.from, Math.max(time, this.before));
      this.to = Math.max(this.to, Math.min(time, this.before));
    }
    this.before = time;
  }
}
