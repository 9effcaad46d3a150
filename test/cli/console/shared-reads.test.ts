import { SharedReads } from '../../../cli/console/shared-reads.js';
import { range } from '../../../lib/collections.js';

const FOR_EVER = Infinity;

function counter() {
  let reads = 0;
  return async () => ++reads;
}

test('any number of tabs cost one read of each question', async () => {
  const [reads, read] = [new SharedReads(FOR_EVER), counter()];
  const answers = await Promise.all(range(20).map((tab) => reads.get(`q${tab % 2}`, read)));
  expect(new Set(answers)).toEqual(new Set([1, 2]));
  expect(await reads.get('q0', read)).toBe(1);
});

test('a read under way is shared however long it takes, and an old answer is not', async () => {
  const [reads, read] = [new SharedReads(0), counter()];
  expect(await Promise.all([reads.get('q', read), reads.get('q', read)])).toEqual([1, 1]);
  expect(await reads.get('q', read)).toBe(2);
});

test('a failure is shared too, so tabs do not pile onto a failing stack', async () => {
  const reads = new SharedReads(FOR_EVER);
  await expect(reads.get('q', () => Promise.reject(new Error('down')))).rejects.toThrow('down');
  await expect(reads.get('q', counter())).rejects.toThrow('down');
});

test('old questions are forgotten', async () => {
  const [reads, read] = [new SharedReads(FOR_EVER), counter()];
  for (const i of range(100)) await reads.get(`q${i}`, read);
  expect([await reads.get('q99', read), await reads.get('q0', read)]).toEqual([100, 101]);
});
