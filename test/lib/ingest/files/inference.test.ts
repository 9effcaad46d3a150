import { UsageError } from '../../../../lib/errors.js';
import { SHAPES, TEN } from '../payloads/support.js';
import { fileReader, lines } from './support.js';

const read = fileReader();

describe('times', () => {
  test.each([
    ['Date;Time;x', '15/03/2024;18.30.00;1'],
    ['Time,Date,x', '6:30 PM,3/15/24,1'],
    ['day,at,x', '2024-03-15 00:00:00,18:30,1'],
    ['year,month,day,hour,minute,x', '2024,3,15,18.0,30,1'],
    ['YY,MM,DD,hh,mm,x', '24,03,15,18,30,1'],
    ['Year,Month,Day,Time,x', '2024,Mar,15,18:30,1'],
    ['date,time,x', '20240315,1830,1'],
    ['date,hour,minute,x', '2024-03-15,18,30,1'],
    ['measured,x', '15 Mar 2024 18:30,1'],
    ['timestamp,x', '1710527400,1'],
    ['created_at,x', '1710527400000000000,1'],
    ['Date,x', '45366.770833333,1'],
  ])('finds the time under %s in %s', async (header, row) => {
    expect(await read(`${header}\n${row}\n`)).toMatchObject({
      names: ['x'],
      times: ['2024-03-15T18:30:00.000Z'],
    });
  });

  it('takes 10.05.17 beside a date for a time of day', async () => {
    expect((await read('Date;Time;x\n15.03.2024;10.05.17;1\n')).times).toEqual([
      '2024-03-15T10:05:17.000Z',
    ]);
  });

  it('reads 2024031518 as an hour, and a small epoch as no time', async () => {
    expect((await read('date,x\n2024031518,1\n')).times).toEqual(['2024-03-15T18:00:00.000Z']);
    expect((await read('ts,x\n12,1\n1710527400,1\n1710527401,1\n')).times[0]).toBeNull();
  });

  it('takes no duration beside a date for an epoch', async () => {
    const content = `date,time,x\n${lines(24, (hour) => `2024-03-15,${hour * 3.6e9},1`)}`;
    expect(new Set((await read(content)).times)).toEqual(new Set(['2024-03-15T00:00:00.000Z']));
  });

  it('lets a row far down settle the order of day and month', async () => {
    const content = (last) => `date,x\n${lines(30_000, () => '03/04/2024,1')}${last},1\n`;
    expect((await read(content('13/04/2024'))).times[0]).toMatch('2024-04-03');
    expect((await read(content('04/13/2024'))).times[0]).toMatch('2024-03-04');
  });

  it('lets rows that run through midnight settle it', async () => {
    const { times, notes } = await read('time,x\n03/04/2024 23:00,1\n03/05/2024 00:00,1\n');
    expect([times[1], notes]).toEqual([
      '2024-03-05T00:00:00.000Z',
      expect.stringContaining('month first'),
    ]);
  });

  it('stops where nothing settles it, until a flag or the configuration does', async () => {
    const content = 'date,x\n01/01/2024,1\n01/02/2024,2\n';
    await expect(read(content)).rejects.toThrow(/line 3: "01\/02\/2024".*--date-order/);
    expect((await read(content, { dateOrder: 'dmy' })).times[1]).toMatch('2024-02-01');
    const settings = { variables: { x: {} }, payload: { dateOrder: 'mdy' } };
    expect((await read(content, {}, settings)).times[1]).toMatch('2024-01-02');
    expect((await read(`${content}13/02/2024,3`, {}, settings)).times[1]).toMatch('2024-02-01');
  });

  it('says that it takes local times as UTC, unless given their zone', async () => {
    const content = 'time,x\n2024-07-01 12:00,1\n';
    expect((await read(content)).notes).toContain('--time-zone');
    expect((await read(content, { timeZone: 'Asia/Tokyo' })).times).toEqual([
      '2024-07-01T03:00:00.000Z',
    ]);
  });

  test.each(['0.5', '12:30:00'])('does not make a date of the time %s', async (time) => {
    expect(await read(`time,x\n${time},1\n`)).toMatchObject({
      names: ['x'],
      times: [null],
      notes: expect.stringContaining('without times'),
    });
  });

  it('keeps a row without a time, and refuses one with an impossible time', async () => {
    const { values, times } = await read('time,x\n2024-01-01,1\n,2\n2024-02-30,3\n2024-01-02,4\n');
    expect([values, times[1]]).toEqual([[[1], [2], 'bad-time', [4]], null]);
  });

  it('stops at a time column that it cannot read', async () => {
    await expect(read('time,x\nweek 1,1\nweek 2,2\n')).rejects.toThrow(/"week 1".*--ignore/);
  });
});

describe('numbers', () => {
  it('stops at 1,234 until another column, a later row or a flag settles it', async () => {
    await expect(read('a;b\n1,234;5\n')).rejects.toThrow(/"1,234" in column "a".*--decimal/);
    expect((await read('a;b\n1,234;5,5\n')).values).toEqual([[1.234, 5.5]]);
    expect((await read(`a;b\n${lines(5000, () => '1,234;5')}1,234.5;5\n`)).values[0]).toEqual([
      1234, 5,
    ]);
    expect((await read('a;b\n1,234;5\n', { decimal: ',' })).values).toEqual([[1.234, 5]]);
  });

  it('reads a point as a decimal mark unless the column suggests thousands', async () => {
    expect((await read('a;b\n1.234;5\n')).values).toEqual([[1.234, 5]]);
    await expect(read('a;b\n1.012;5\n987;5\n')).rejects.toThrow('--decimal');
    expect((await read('a,b\n"1,012",5\n987,5\n')).values[0]).toEqual([1012, 5]);
  });

  it('is not turned by one slip', async () => {
    const { values } = await read(`a;b\n1,5;2\n${lines(50, () => '21.500;2')}`);
    expect(values.slice(0, 2)).toEqual([
      [1.5, 2],
      [21.5, 2],
    ]);
  });

  it('points out a likely code for missing, and blanks it when told', async () => {
    const content = `a;b\n${lines(9, (i) => `${i % 3 ? '1,5' : '-200,0'};${i % 3 === 1 ? 'ERR' : i}`)}`;
    expect((await read(content)).notes).toMatch(/--missing=-200[^]*"ERR" recurs/);
    const { values, file } = await read(content, { missing: ['-200', 'ERR'] });
    expect(values.slice(0, 2)).toEqual([
      [null, 0],
      [1.5, null],
    ]);
    expect(file.variables[0].missing).toEqual([-200, 'ERR']);
  });
});

describe('columns', () => {
  it('gives each column its kind, and says what it leaves out', async () => {
    const header = 'No,NO,Temp (°F),CO(GT),on,mode,station,note,spare,late\n';
    const row = (i) =>
      `${i + 1},${i % 7},70,2,${i % 2 ? 'yes' : 'no'},${['on', 'off', 'auto'][i % 3]},Dongsi,n${i},,${i > 2500 ? 1 : ''}`;
    const { file, notes } = await read(header + lines(3000, row));
    expect(file.configInput('a', ['a']).variables).toEqual({
      NO: {},
      'Temp (°F)': { unit: '°F' },
      'CO(GT)': {},
      on: { type: 'binary' },
      mode: { type: 'nominal' },
      station: { type: 'nominal' },
      late: {},
    });
    expect(notes).toContain('Left out: No (a row counter), note (free text), spare (empty).');
    expect(notes).toMatch(/"station".*--device/);
  });

  it('follows --ignore, --device and --time, and writes them into a configuration that does the same', async () => {
    const content = 'Sent,Seen,Site,x,y,label\n2024-01-01,2024-01-02,007,1,2,0\n';
    const { file, rows } = await read(content, {
      ignore: ['y, LABEL'],
      device: 'site',
      time: 'Seen',
    });
    expect(rows).toEqual([{ row: 1, device: '007', time: Date.parse('2024-01-02'), values: [1] }]);
    expect((await read(content, {}, file.configInput('a', ['a']))).rows).toEqual(rows);
  });

  test.each([{ ignore: ['z'] }, { device: 'z' }, { time: 'x,z' }])(
    'lists the columns when %j names none',
    async (options) => {
      const reading = read('x,y\n1,2\n', options);
      await expect(reading).rejects.toThrow('has no column "z". It has x, y.');
      await expect(reading).rejects.toBeInstanceOf(UsageError);
    },
  );
});

describe('under a configuration', () => {
  const variables = { temperature: { unit: '°C', missing: [999] }, wind_speed: {}, rain: {} };

  it('matches columns by name, converts their units, and says what did not match', async () => {
    const { values, notes } = await read(
      'Wind Speed,extra,Temperature [°F]\n3,x,59\n4,y,999\n',
      {},
      { variables },
    );
    expect(values).toEqual([
      [15, 3, null],
      [null, 4, null],
    ]);
    expect(notes).toMatch(/No values were found for rain[^]*left out: extra/);
  });

  it('gives a column to the variable that has exactly its name', async () => {
    expect((await read('T\n1\n', {}, { variables: { t: {}, T: {} } })).values).toEqual([[null, 1]]);
  });

  it('takes the columns of a file without a header in order', async () => {
    expect((await read('[1,2,3]\n[4,5,6]\n', {}, { variables })).values).toEqual([
      [1, 2, 3],
      [4, 5, 6],
    ]);
  });

  test.each(['a,b\n1,2\n', '{"a":1,"b":2}'])('stops when no variable is in %j', async (content) => {
    await expect(read(content, {}, { variables })).rejects.toThrow('Its columns are a, b');
  });

  it('reads a JSON record as the stack reads a payload', async () => {
    const content = Object.values(SHAPES)
      .map((shape) => JSON.stringify(shape))
      .join('\n');
    const { rows } = await read(
      content,
      {},
      { variables: { temperature: { unit: '°C' }, humidity: {} } },
    );
    expect(rows.map(({ values, time }) => [...values, time])).toEqual(
      [TEN, TEN, null, TEN, TEN, TEN].map((time) => [21.5, 40, time]),
    );
  });
});

describe('JSON without a configuration', () => {
  test.each([
    ['senml', { temperature: { unit: '°C' }, humidity: { unit: '%RH' } }],
    ['thingsStack', { temperature: {}, humidity: {} }],
    ['tasmota', { 'AM2301.Temperature': { unit: '°F' }, 'AM2301.Humidity': {} }],
  ])('infers the variables of a %s message', async (shape, variables) => {
    const { file, rows } = await read(JSON.stringify(SHAPES[shape], null, 2));
    expect(file.configInput('a', ['a'])).toEqual({ name: 'a', partitions: ['a'], variables });
    expect(rows).toMatchObject([{ time: TEN }]);
  });

  it("keeps a reading's own id, but not a device's", async () => {
    expect((await read(lines(4, (i) => `{"id":"r${i}","x":1}`))).rows[3]).toMatchObject({
      id: 'r3',
      values: [1],
    });
    expect(await read(lines(4, () => '{"id":"pump","x":1}'))).toMatchObject({
      names: ['id', 'x'],
      notes: expect.stringContaining('--device'),
    });
  });

  it('makes no variable of a stray record', async () => {
    const { names, values } = await read(
      `${lines(30, () => '{"x":1,"y":2}')}{"x":[1,2],"y":2}\n{"oops":1}`,
    );
    expect([names, values.slice(-2)]).toEqual([
      ['x', 'y'],
      [[null, 2], 'no-values'],
    ]);
  });

  it('finds a field and a unit that only a few late records have', async () => {
    const late = (i) => `{"x":"${i} °C","z":${i}}`;
    const { names, values } = await read(lines(22_000, () => '{"x":1}') + lines(5, late));
    expect([names, values.at(-1)]).toEqual([
      ['x', 'z'],
      [4, 4],
    ]);
  });
});
