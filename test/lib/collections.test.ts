import fc from 'fast-check';
import { chunksBySize, mergeSorted, take } from '../../lib/collections.js';

test('merging sorted sources gives everything, in order', async () => {
  const ascending = (a: number, b: number) => a - b;
  async function* source(items: number[]) {
    yield* items.toSorted(ascending);
  }
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(fc.integer())), async (lists) => {
      const merged = await take(mergeSorted(lists.map(source), (a, b) => a < b));
      expect(merged).toEqual(lists.flat().sort(ascending));
    }),
  );
});

test('chunks keep every item, and only a single item can exceed the size', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(150)), (sizes) => {
      const runs = chunksBySize(sizes, (size) => size, { bytes: 100, count: 3 });
      expect(runs.flat()).toEqual(sizes);
      for (const run of runs) {
        expect(run.length).toBeLessThanOrEqual(3);
        if (run.length > 1) expect(run.reduce((a, b) => a + b)).toBeLessThanOrEqual(100);
      }
    }),
  );
});
