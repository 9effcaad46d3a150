/** Regroups a file's batches into rounds of `size(rowsSoFar)` rows, and a shorter last one. */
export async function* rounds<T>(
  batches: AsyncIterable<readonly T[]> | Iterable<readonly T[]>,
  size: (rowsSoFar: number) => number,
): AsyncGenerator<T[]> {
  let round: T[] = [];
  let rows = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      if (round.push(row) < size(rows)) continue;
      rows += round.length;
      yield round;
      round = [];
    }
  }
  if (round.length > 0) yield round;
}
