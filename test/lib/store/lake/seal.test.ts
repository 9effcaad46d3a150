import { range, take } from '../../../../lib/collections.js';
import { eraseRows } from '../../../../lib/store/lake/erase.js';
import { is, Skipping } from '../../../../lib/store/lake/filter.js';
import { scan } from '../../../../lib/store/lake/scan.js';
import { filesToMerge, sealAll, sealOnce } from '../../../../lib/store/lake/seal.js';
import { LakeView } from '../../../../lib/store/lake/view.js';
import { DAY, HOUR } from '../../../../lib/time.js';
import { START } from '../../../support/fleet.js';
import { memoryLake, put, read, rowOf, seal, xs } from './memory.js';

const { jest } = import.meta;

const send = async () => undefined;
const sealing = { send, hasTime: () => true };
const at = (time: number) => jest.spyOn(Date, 'now').mockReturnValue(time);
const fresh = (lake) => lake.through(async (act) => act());
afterEach(() => jest.restoreAllMocks());

async function sealEach(lake, serials: number[]) {
  for (const serial of serials) {
    await put(lake, rowOf(serial));
    await seal(lake);
  }
}

/** Its next seal adds rows, drops copies, rewrites an edited file and writes a checkpoint. */
async function busyLake() {
  const lake = memoryLake();
  await sealEach(lake, range(9));
  await put(lake, rowOf(8), rowOf(9));
  await put(lake, rowOf(9, { partition: 'q' }), rowOf(10, { partition: 'q' }));
  lake.annotate({ kind: 'flag', quality: 'bad', to: START + 1 });
  return lake;
}
const BUSY = [null, ...range(11).slice(1)];

/** Runs `work` on a copy of a lake once for each call that it makes, with `meanwhile` just after that call. */
async function atEveryCall(original, work, meanwhile, check) {
  for (let nth = 1; ; nth++) {
    const lake = original.copy();
    let calls = 0;
    const interrupted = lake.through(async (act) => {
      try {
        return act();
      } finally {
        if (++calls === nth) await meanwhile(lake);
      }
    });
    const result = await work(interrupted);
    if (calls < nth) return expect(nth).toBeGreaterThan(5);
    await check(lake, result);
  }
}

describe('at every call of a seal', () => {
  const crash = new Error('crash');
  test.each([
    ['a crash', () => Promise.reject(crash)],
    ['a rival', seal],
  ])(
    '%s loses and doubles nothing, and the edit is passed on and counted',
    async (_, meanwhile) => {
      let sent = [];
      const record = async (changes) => void sent.push(...changes);
      await atEveryCall(
        await busyLake(),
        (lake) => sealOnce(lake, { ...sealing, send: record }).catch((e) => expect(e).toBe(crash)),
        (lake) => (meanwhile === seal ? sealAll(lake, record) : meanwhile(lake)),
        async (lake) => {
          expect(await xs(lake)).toEqual(BUSY);
          await sealAll(lake, record);
          expect(await xs(fresh(lake))).toEqual(BUSY);
          expect(lake.paths('staged/')).toEqual([]);
          expect(new Set(sent.map(({ key }) => key)).size).toBe(1);
          const { editCounts } = (await LakeView.open(fresh(lake))).table;
          expect(editCounts.map(([, , change]) => change)).toEqual([1]);
          sent = [];
        },
      );
    },
  );

  test('an erasure is for good', async () => {
    const original = memoryLake();
    await put(original, rowOf(0), rowOf(1, { device: 'other' }));
    await atEveryCall(
      original,
      (lake) => sealOnce(lake, sealing),
      (lake) => eraseRows(lake, 'd', send),
      async (lake) => {
        expect(await xs(lake)).toEqual([1]);
        expect(lake.dataFiles()).toHaveLength(1);
      },
    );
  });
});

test('a seal at any call of a reader changes nothing that it reads', async () => {
  await atEveryCall(await busyLake(), xs, seal, (_, found) => expect(found).toEqual(BUSY));
});

test('a seal at any call of an erasure keeps its rows, and the device goes', async () => {
  const original = memoryLake();
  await put(original, rowOf(0), rowOf(1, { device: 'other' }));
  await atEveryCall(
    original,
    (lake) => eraseRows(lake, 'd', send),
    (lake) => put(lake, rowOf(2, { device: 'other' })).then(() => seal(lake)),
    async (lake, erased) => expect([await xs(lake), erased.readings]).toEqual([[1, 2], 1]),
  );
});

test('a copy is stored once, in any partition, however late, and under either of its keys', async () => {
  const lake = memoryLake();
  await put(lake, rowOf(0), rowOf(0), rowOf(1, { knownAs: 'earlier' }));
  await seal(lake);
  await put(
    lake,
    rowOf(0, { partition: 'q', receivedAt: START + DAY }),
    rowOf(1, { partition: 'q' }),
  );
  await put(lake, rowOf(1, { key: 'other', knownAs: 'earlier' }));
  expect(await xs(lake)).toEqual([0, 1]);
  await seal(lake);
  expect([await xs(lake), lake.dataFiles().length]).toEqual([[0, 1], 1]);
});

test('many seals leave few files and a short log, and replaced files outlast any query', async () => {
  const lake = memoryLake();
  at(START);
  await sealEach(lake, range(5));
  const [early, lagging] = [await LakeView.open(fresh(lake)), fresh(lake)];
  await xs(lagging);
  await sealEach(lake, range(130).slice(5));
  expect(await take(scan(early, {}))).toHaveLength(5);
  expect([await xs(fresh(lake)), await xs(lagging)]).toEqual([range(130), range(130)]);
  expect(lake.paths('delta/readings/_delta_log/')[0]).toMatch(/0029.checkpoint.parquet$/);

  at(START + 13 * HOUR);
  await seal(lake);
  const { files } = await LakeView.open(lake);
  expect(files.length).toBeLessThan(16);
  expect(lake.dataFiles()).toHaveLength(files.length);
  expect(await xs(fresh(lake))).toEqual(range(130));
});

test("a check's hindsight stays in the rows once its annotation is deleted", async () => {
  const annotations = [];
  const lake = memoryLake(undefined, undefined, annotations);
  await sealEach(lake, [0]);
  await put(lake, rowOf(1), rowOf(2));
  const finding = { quality: 'bad', reason: 'stuck', expected: null, detail: 'It is stuck' };
  lake.annotate({ kind: 'hindsight', replaces: [null], finding, to: START + 2 });
  await seal(lake);
  annotations.length = 0;
  expect(await xs(fresh(lake))).toEqual([null, null, 2]);
});

describe('with values that are scattered over time', () => {
  const batch = (nth: number, rows: number) =>
    range(rows).map((i) => rowOf(nth * rows + i, { values: { x: (i * 37) % 100 } }));

  test('a query for the highest reads only the rows that have an extreme', async () => {
    const lake = memoryLake();
    for (const nth of range(3)) await put(lake, ...batch(nth, 1000)).then(() => seal(lake));
    const skipping = new Skipping();
    const found = await read(lake, { filter: is({ variable: 'x' }, '>=', 99), skipping });
    expect([found.length, skipping.skipped.files]).toEqual([30, 3]);
    expect(skipping.read.rows).toBeLessThan(200);
  });

  test('a merged file is not merged again just because its extremes are', async () => {
    const lake = memoryLake();
    const largest = async () => (await LakeView.open(lake)).files.find(({ rows }) => rows > 5000);
    await put(lake, ...batch(0, 6000)).then(() => seal(lake));
    const before = await largest();
    for (const nth of range(20)) await put(lake, ...batch(60 + nth, 100)).then(() => seal(lake));
    expect((await LakeView.open(lake)).files.length).toBeLessThan(12);
    expect(await largest()).toEqual(before);
  });
});

test('a row is rewritten only a few times on its way to a full file', () => {
  let [files, written] = [[], 0];
  for (let seals = 0; seals < 5000; seals++) {
    const merged = filesToMerge(files, 100, 200_000);
    const rows = merged.reduce((sum, file) => sum + file.rows, 100);
    files = [
      ...files.filter((file) => !merged.includes(file)),
      { rows, bytes: rows, path: `${seals}` },
    ];
    written += rows;
    expect(files.length).toBeLessThan(50);
  }
  expect(written / 500_000).toBeLessThan(5);
});

test('an expired row is hidden at once, and leaves its file within a day', async () => {
  const lake = memoryLake();
  const objection = { reason: 'r', detail: 'd', rejects: true, keptDays: 1 };
  at(START);
  await put(lake, rowOf(0, { keptDays: 3 }), rowOf(1), rowOf(2, { objection }));
  await seal(lake);
  const after = async (days: number) => {
    at(START + days * DAY + 10);
    await seal(lake);
    return [(await read(lake)).length, (await LakeView.open(lake)).files[0].rows];
  };
  expect([await after(1), await after(2), await after(3), await after(4)]).toEqual([
    [2, 3],
    [2, 2],
    [1, 2],
    [1, 1],
  ]);
});

test('a damaged batch is set aside without holding up the rest, and a lost file is an error', async () => {
  const lake = memoryLake();
  await put(lake, rowOf(0));
  lake.stored.set('staged/readings/0', new Uint8Array([1, 2, 3]));
  lake.stored.set('staged/readings/1', lake.stored.get(lake.paths('staged/')[1]).slice(0, -9));
  expect(await sealOnce(lake, sealing)).toEqual({
    hasMore: false,
    damaged: ['damaged/readings/0', 'damaged/readings/1'],
  });
  expect(await xs(lake)).toEqual([0]);
  lake.stored.delete(lake.dataFiles()[0]);
  await expect(xs(lake)).rejects.toThrow(/is missing/);
});

test('an erasure deletes the damaged batches that may have the device, and no other', async () => {
  const lake = memoryLake();
  for (const device of ['d', 'other']) {
    await put(lake, rowOf(0, { device }));
    const path = lake.paths('staged/').at(-1);
    lake.stored.set(`damaged/readings/${device}`, lake.stored.get(path).slice(0, -9));
    lake.stored.delete(path);
  }
  lake.stored.set('staged/readings/0', new Uint8Array([1, 2, 3]));
  await eraseRows(lake, 'd', send);
  expect([...lake.paths('staged/'), ...lake.paths('damaged/')]).toEqual(['damaged/readings/other']);
});
