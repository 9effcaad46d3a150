/** A reading in standard units. Missing values are NaN. */
export interface Row {
  /** Random. A sample keeps the lowest, so samples merge in any order into a uniform one. */
  readonly ticket: number;
  readonly z: Float64Array;
}

/** Cuts a sample down to its room, in place. */
export function boundSample<T extends { readonly ticket: number }>(sample: T[], room: number): T[] {
  sample.sort((a, b) => a.ticket - b.ticket);
  if (sample.length > room) sample.length = room;
  return sample;
}

/** Adds to a sample that is bounded later, and never lets it reach more than twice its room. */
export function offer<T extends { readonly ticket: number }>(
  sample: T[],
  item: T,
  room: number,
): void {
  if (sample.push(item) >= 2 * room) boundSample(sample, room);
}
