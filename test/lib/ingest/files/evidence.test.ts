import { fileReader, lines } from './support.js';

const read = fileReader();
const at = (second) => new Date(Date.UTC(2024, 2, 1) + second * 1000).toISOString();

/** 3,000 rows that suggest one thing, and then 100 that show another. */
const turning = (header, early, late) =>
  `${header}\n${lines(3100, (i) => (i < 3000 ? early(i) : late(i)))}`;

describe('what the first rows suggest gives way to later ones', () => {
  const units = (i) => (i < 3060 ? '20,°C' : '68,°F');

  test.each([
    ['time,variable,value,unit', (i) => `${at(i)},t,20,`, (i) => `${at(i)},t,${units(i)}`],
    ['time,t,unit', (i) => `${at(i)},20,`, (i) => `${at(i)},${units(i)}`],
    ['time,t,t_unit', (i) => `${at(i)},20,`, (i) => `${at(i)},${units(i)}`],
    ['time,t', (i) => `${at(i)},20`, (i) => `${at(i)},${units(i).replace(',', ' ')}`],
  ])('units under %s', async (header, early, late) => {
    for (const settings of [undefined, { variables: { t: { unit: '°C' } } }]) {
      const { file, values } = await read(turning(header, early, late), {}, settings);
      expect(file.variables).toMatchObject([{ name: 't', unit: '°C' }]);
      expect(new Set(values.flat())).toEqual(new Set([20]));
    }
  });

  test.each([
    ['time,variable,value,unit', 't,'],
    ['time,t,t_unit', ''],
  ])('values with no unit before others in °F, under %s', async (header, name) => {
    for (const [bare, unit, last] of [
      [21, '°C', 20],
      [66, '°F', 68],
    ]) {
      const row = (cells) => (i) => `${at(i)},${name}${cells}`;
      const { file, values, notes } = await read(turning(header, row(`${bare},`), row('68,°F')));
      expect([file.variables[0].unit, values[0], values.at(-1)]).toEqual([unit, [bare], [last]]);
      expect(notes).toContain(`name no unit are taken as ${unit}`);
    }
  });

  test.each(['time,variable,value,quality', 'time,kind,value,value_quality'])(
    'the scale of marks under %s',
    async (header) => {
      const row = (code) => (i) => `${at(i)},t,${i},${code}`;
      const { rows } = await read(turning(header, row(0), row(192)));
      const bad = rows.filter((row) => row.inputFindings?.[0].quality === 'bad');
      expect([bad.length, bad.at(-1).row]).toEqual([3000, 3000]);
    },
  );

  test.each([
    ['a sensor that starts with errors', () => 'ERR', (i) => i / 10, 'numeric', 309.9],
    [
      'a switch that has a third state',
      (i) => ['on', 'off'][i % 2],
      () => 'auto',
      'nominal',
      'auto',
    ],
    ['a decimal comma', (i) => `${1 + (i % 9)},${100 + (i % 800)}`, () => '12,5', 'numeric', 12.5],
  ])('%s', async (_, early, late, type, last) => {
    const { file, values } = await read(
      turning(
        'x;y',
        (i) => `${early(i)};1`,
        (i) => `${late(i)};1`,
      ),
    );
    expect([file.variables[0].type, values.at(-1)[0]]).toEqual([type, last]);
  });

  it('a second site', async () => {
    const row = (site) => (i) => `${at(i)},${site},1`;
    const { rows, notes } = await read(turning('time,site,x', row('a'), row('b')));
    expect([rows[0].device, notes]).toEqual([null, expect.stringContaining('--device')]);
  });

  it('times that stop rising', async () => {
    const content = `time,x\n${lines(6000, (i) => `${at(i < 1500 ? i : (i * 7919) % 6000)},1`)}`;
    expect((await read(content)).rows[0].device).toBeNull();
  });

  it('a clock that is set late', async () => {
    const { times } = await read(
      turning(
        'ts,x',
        (i) => `${i},1`,
        (i) => `${1_710_000_000 + i},1`,
      ),
    );
    expect([times[0], times.at(-1)]).toEqual([null, '2024-03-09T16:51:39.000Z']);
  });

  it('a time of day that turns out to have seconds', async () => {
    const clock = (i) =>
      `20240301,${Number(
        at(2 * i)
          .slice(11, 19)
          .replaceAll(':', ''),
      )},1`;
    expect((await read(turning('date,time,x', clock, clock))).times[999]).toBe(at(1998));
  });

  it('a number that only starts as a row counter', async () => {
    const { names } = await read(`n,x\n${lines(6000, (i) => `${i < 1200 ? i : (i * i) % 7},1`)}`);
    expect(names).toEqual(['n', 'x']);
  });

  it('a column that only starts as quality codes', async () => {
    const { names } = await read(
      turning(
        'air,air_quality',
        () => '1,4',
        () => '1,57',
      ),
    );
    expect(names).toEqual(['air', 'air_quality']);
  });
});

it('converts the one JSON value that has a unit, however late it comes', async () => {
  const { rows } = await read(lines(20_101, (i) => `{"y":1,"t":${i < 20_100 ? 20 : '"68 °F"'}}`));
  expect(rows.at(-1).values).toEqual([1, 20]);
});
