import * as z from 'zod';
import { DamagedRecordError, Format, NewerRecordError } from '../../../lib/formats/format.js';

const first = Format.first('length', {
  read: (stored) => z.number().parse(stored),
  write: (metres: number) => metres,
});
const third = first
  .next({
    read: (stored) => z.object({ cm: z.number() }).parse(stored),
    upgrade: (metres) => ({ cm: metres * 100 }),
  })
  .next({
    read: (stored) => ({ mm: z.tuple([z.number()]).parse(stored)[0] }),
    write: ({ mm }) => [mm],
    upgrade: ({ cm }) => ({ mm: cm * 10 }),
  });

test.each([
  [1, 2],
  [2, { cm: 200 }],
  [3, [2000]],
])('a record of version %d is upgraded to the latest', (version, stored) => {
  expect(third.read(version, stored)).toEqual({ mm: 2000 });
});

test('a version that keeps its codec upgrades only the records from before it', () => {
  const doubled = first.again((metres) => 2 * metres).again();
  expect([1, 2, 3].map((version) => doubled.read(version, 5))).toEqual([10, 5, 5]);
  expect([doubled.version, doubled.write(5)]).toEqual([3, 5]);
});

test('the latest version is the one written', () => {
  expect([third.version, third.write({ mm: 5 })]).toEqual([3, [5]]);
  expect([first.version, first.write(5)]).toEqual([1, 5]);
});

test.each([
  [4, [2000], NewerRecordError],
  [3, 2, DamagedRecordError],
  [0, 2, DamagedRecordError],
  [1.5, 2, DamagedRecordError],
  ['1', 2, DamagedRecordError],
  [undefined, 2, DamagedRecordError],
])('version %p of %p is refused', (version, stored, error) => {
  expect(() => third.read(version, stored)).toThrow(error);
});

test('a record that holds a newer one is newer, and not damaged', () => {
  const outer = Format.first('box', { read: (stored) => first.read(2, stored), write: () => 0 });
  expect(() => outer.read(1, 2)).toThrow(NewerRecordError);
});
