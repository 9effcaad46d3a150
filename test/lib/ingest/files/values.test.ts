import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parseConfig } from '../../../../lib/config/config.js';
import { proposeVariableTypes } from '../../../../lib/ingest/files/read/columns/variable-types.js';
import { seededRandom } from '../../../../lib/maths/random.js';
import { fileReader, lines } from './support.js';

const read = fileReader();

describe('a cell that cannot be read', () => {
  const content = 'x,y\n1,2\n3,ERR\n5,6\nTotal,8\n';
  const settings = { variables: { x: {}, y: {} } };

  it('costs only its value', async () => {
    const { rows, values } = await read(content, {}, settings);
    expect(values).toEqual([
      [1, 2],
      [3, null],
      [5, 6],
    ]);
    expect(rows[1].inputFindings).toMatchObject([
      { variable: 'y', quality: 'bad', reason: 'unreadable', value: 'ERR' },
    ]);
  });
});

it('reads counters and angles as numbers', async () => {
  const variables = { e: { type: 'counter', unit: 'kWh' }, d: { type: 'angle' } };
  expect((await read('e (Wh);d\n1500;359,5\n', {}, { variables })).values).toEqual([[1.5, 359.5]]);
});

describe("an export's columns", () => {
  const header = 'time,device,partition,score,flag';
  const start = '2024-03-01T10:00:00Z,a,p1,1,';

  test.each([undefined, { variables: { x: {}, y: {} } }])(
    'are marks and tags: %j',
    async (given) => {
      const content = `${header},site,x,x_quality,y,y_quality\n${start},hall,1,1,,9\n${start},,2,3,,4\n${start},,3,2,4,1\n`;
      const { names, rows } = await read(content, {}, given);
      expect(names).toEqual(['x', 'y']);
      expect(rows.map(({ tags }) => tags)).toEqual([{ site: 'hall' }, undefined, undefined]);
      expect(rows.map(({ inputFindings }) => inputFindings)).toMatchObject([
        undefined,
        [
          { variable: 'x', quality: 'suspect', reason: 'sender', value: 2 },
          { variable: 'y', quality: 'bad', reason: 'sender', value: null },
        ],
        undefined,
      ]);
    },
  );

  it('may include a variable called air_quality', async () => {
    const { names } = await read(`${header},air,air_quality\n${start},20,57\n`);
    expect(names).toEqual(['air', 'air_quality']);
  });
});

describe('proposed types', () => {
  const row = (i) => `${1.7e9 + 60 * i},${(350 + (i % 21)) % 360},${i >> 3}`;
  const weather = (length) => `time,wind_direction,rain\n${lines(length, row)}`;
  const typesIn = ({ file }) => file.variables.map(({ type }) => type);

  test.each([100, 110_000])(
    'are those of a file of %i rows, and each row is read',
    async (rows) => {
      const result = await read(weather(rows));
      expect(typesIn(result)).toEqual(['angle', 'counter']);
      expect(result.file.configInput('a', ['a']).variables.rain).toEqual({ type: 'counter' });
      expect(result.rows.filter(({ row }, i) => row === i + 1).length).toBe(rows);
    },
  );

  it('give way to a configuration', async () => {
    expect(typesIn(await read(weather(100), {}, { variables: { rain: {} } }))).toEqual(['numeric']);
  });

  /** Three devices in turn, each with its own run of values, and a glitch in every 40. */
  function propose(name, next, seed) {
    const random = seededRandom(seed);
    const states = [0, 1, 2].map(() => random());
    const readings = Array.from({ length: 900 }, (_, i) => {
      const step = Math.floor(i / 3);
      const value = next(step, states[i % 3], random());
      const values = [step % 40 === 7 ? [0, 65535][step % 80 === 7 ? 0 : 1] : value];
      return { device: `d${i % 3}`, time: step, values };
    });
    const { variables } = parseConfig({ name: 'a', partitions: ['a'], variables: { [name]: {} } });
    return proposeVariableTypes(variables, readings).get(name);
  }
  const total = (step, own, noise) => 1e5 * own + 5000 + 3 * step + noise;
  const north = (_, own, noise) => (335 + 10 * own + 40 * noise) % 360;

  test.each([
    ['a total', 'energy', total, 'counter'],
    ['a total under any name', 'x', total, 'counter'],
    ['a total that rolls over', 'pulses', (step) => (200 + step) % 256, 'counter'],
    ['energy for each interval', 'energy', (_, own, noise) => own + noise, undefined],
    ['a daily curve', 'energy', (step) => 2 + Math.sin(step / 20), undefined],
    ['a slowly rising temperature', 'temperature', (step) => 20 + step / 100, undefined],
    ['the same under any name', 'x', (step) => 20 + step / 100, undefined],
    ['wind through north', 'windDir', north, 'angle'],
    ['the same under any name', 'x', north, 'angle'],
    ['a steady heading', 'heading', (_, own, noise) => 180 + own + noise, 'angle'],
    ['noise up to 360', 'x', (_, __, noise) => 360 * noise, undefined],
    ['a direction that is a state', 'direction', (step) => step % 2, undefined],
  ])('%s, called %s', (_, name, next, type) => {
    fc.assert(
      fc.property(fc.nat(), (seed) => propose(name, next, seed) === type),
      { seed: 1, numRuns: 5 },
    );
  });
});

describe('JSON that would fill the memory', () => {
  const side = (item) => `{"x":1,"side":[${`${item},`.repeat(200_000)}0]}`;

  test.each([
    ['an object', side('[]')],
    ['an array', `[\n${side('{}')}\n]`],
    ['a later line', `${lines(9, () => '{"x":1}')}${side('[[1]]')}\n`],
  ])('is refused in %s', async (_, content) => {
    await expect(read(gzipSync(content))).rejects.toThrow('100,000 empty arrays or objects');
  });

  it('is refused where a list is too long to be fields', async () => {
    await expect(read(side('0'))).rejects.toThrow('4,096 different fields');
  });

  it('is not found inside text', async () => {
    const content = `{"x":1,"side":"${'[]'.repeat(200_000)}"}`;
    expect((await read(content)).values).toEqual([[1]]);
  });
});
