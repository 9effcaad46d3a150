import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import Papa from 'papaparse';
import writeWorkbook from 'write-excel-file/node';
import { WeirError } from '../../../../lib/errors.js';
import { INPUT_LIMITS } from '../../../../lib/ingest/payloads/limits.js';
import { fileReader, lines } from './support.js';

const read = fileReader();

const HEADER = ['time', 'device', 'pressure', 'zone'];
const DATA = [
  ['2024-03-01T10:00:00Z', 'Zoë', 1013.25, 'North'],
  ['2024-03-01T10:01:00Z', 'b', -3.5, 'South'],
  ['2024-03-01T10:02:00Z', 'Zoë', null, 'North'],
  ['2024-03-01T10:03:00Z', 'b', 998, 'North'],
];
const EXPECTED = DATA.map(([time, device, ...values], i) => ({
  row: i + 1,
  time: Date.parse(time),
  device,
  values,
}));
const OBJECTS = DATA.map((row) => Object.fromEntries(row.map((cell, i) => [HEADER[i], cell])));
const joined = (separator) => [HEADER, ...DATA].map((row) => `${row.join(separator)}\n`).join('');
const CSV = joined(',');
const JSONL = OBJECTS.map((object) => `${JSON.stringify(object)}\n`).join('');
const belowHeader = (text) => CSV.replace('\n', `\n${text}\n`);

describe('an ordinary file gives the same rows as a clean one', () => {
  test.each(
    Object.entries({
      clean: CSV,
      tabs: joined('\t'),
      bars: joined('|'),
      'vectors in angle brackets': joined(', ').replace(/.+/g, '<$&>'),
      'spaces after commas': joined(' , '),
      'aligned columns': joined('   ').replace('Zoë      North', 'Zoë   NA   North'),
      'columns aligned on a web page': joined(' \u00a0').replace(' \u00a0 \u00a0', ' NA '),
      'quotes after spaces': CSV.replace(/[^,\n]+/g, ' "$&"'),
      'decimal commas': joined(';').replaceAll('.', ','),
      'quoted decimal commas': CSV.replace(/(-?\d+)\.(\d+)/g, '"$1,$2"'),
      'thousands points': joined(';').replaceAll('.', ',').replace('1013', '1.013'),
      'a declared separator': `sep=;\n${joined(';')}`,
      'Windows line ends': CSV.replaceAll('\n', '\r\n'),
      'old Mac line ends': CSV.replaceAll('\n', '\r'),
      'no last line end': CSV.trimEnd(),
      'a byte-order mark': `\ufeff${CSV}`,
      'UTF-16': iconv.encode(joined('\t'), 'utf-16le', { addBOM: true }),
      'UTF-16 without a mark': iconv.encode(CSV, 'utf-16be'),
      'Windows-1252': iconv.encode(CSV, 'windows-1252'),
      'decomposed accents': CSV.replace('ë', 'e\u0308'),
      gzip: gzipSync(CSV),
      'a title': `Plant 7, March\n\n${CSV}`,
      'a padded title': `Export,,,\nFrom,2024-03-01,To,2024-03-02\nSerial,1234,,\n${CSV}`,
      'a wider table above': `lat,lon,height,zone,offset\n52.5,13.4,38,GMT,0\n\n${CSV}`,
      "a logger's four lines": `TOA5,CR1000,1234,v2,prog,Table1\n${belowHeader('TS,,hPa,\n,,Avg,Smp')}`,
      'group names': `When,Who,Air,\n${CSV}`,
      comments: `# logger v2, site 4, room 7, shelf 1\n# ${CSV}# end\n`,
      'pages of comments': `${lines(300, (i) => `# note ${i}`)}${CSV}\x1a`,
      'a code fence': `\`\`\`csv\n${CSV}\`\`\`\n`,
      'a row of units': belowHeader(',,hPa,-'),
      'blank rows': `\n${belowHeader(' \n,,,')},,,\n\n`,
      'empty last columns': CSV.replaceAll('\n', ',,\n'),
      'a comma after each row but the header': CSV.replace(/h\n/g, 'h,\n'),
      'row names': CSV.replace(/^2024.{10}(\d\d)/gm, '"$1",$&'),
      'an unnamed index': `,${CSV.replace(/^2024.{11}(\d)/gm, '$1,$&')}`,
      'a repeated header': belowHeader(HEADER.join(',')),
      totals: `${CSV}Total,,2007.75,\n`,
      'a slip of letter case': CSV.replace('North', 'NORTH '),
      'a word for missing': CSV.replace(',,', ',#N/A,'),
      'JSON Lines': JSONL,
      'JSON Lines with blanks, commas and remarks': `// readings\n${JSONL.replaceAll('\n', ',\r\n\n')}`,
      'batches on lines': `${JSON.stringify(OBJECTS.slice(0, 2))}\n${JSON.stringify(OBJECTS.slice(2))}`,
      'a JSON array': JSON.stringify(OBJECTS),
      'an indented JSON array': JSON.stringify(OBJECTS, null, 2),
      'an array with a record a line': `[${OBJECTS.map((object) => JSON.stringify(object)).join(',\n')}]`,
      'indented objects in a row': OBJECTS.map((object) => JSON.stringify(object, null, 2)).join(
        '\n',
      ),
      'a JSON wrapper': JSON.stringify({ next: null, data: OBJECTS }, null, 2),
      'JSON arrays under a header': JSON.stringify([HEADER, ...DATA]),
      'JSON by column': JSON.stringify(
        Object.fromEntries(HEADER.map((name, i) => [name, { ...DATA.map((row) => row[i]) }])),
      ),
    }),
  )('%s', async (_, content) => {
    const { rows, names } = await read(content);
    expect(names).toEqual(['pressure', 'zone']);
    expect(rows).toEqual(EXPECTED);
  });

  it('xlsx, from its longest sheet or the one that is named', async () => {
    const cell = (value) =>
      /^2024/.test(value) ? { value: new Date(value), format: 'dd/mm/yyyy hh:mm' } : value;
    const workbook = await writeWorkbook([
      { sheet: 'About', data: [['version'], [2]] },
      { sheet: 'Data', data: [['Plant 7'], [], HEADER, ...DATA.map((row) => row.map(cell))] },
    ]).toBuffer();
    expect(await read(workbook)).toMatchObject({
      rows: EXPECTED,
      notes: expect.stringContaining('"Data"'),
    });
    expect((await read(workbook, { sheet: 'about' })).values).toEqual([[2]]);
    await expect(read(workbook, { sheet: 'x' })).rejects.toThrow('It has "About", "Data"');
  });

  it('xlsx, beside a chart and a sheet that is mostly blank', async () => {
    const notes = [['see'], ...Array(20).fill([]), ['end']];
    const workbook = await writeWorkbook([
      { sheet: 'Chart', data: [['x']] },
      { sheet: 'Notes', data: notes },
      { sheet: 'Data', data: [HEADER, ...DATA] },
    ]).toBuffer();
    const parts = unzipSync(workbook);
    const links = 'xl/_rels/workbook.xml.rels';
    parts[links] = strToU8(strFromU8(parts[links]).replace('/worksheet"', '/chartsheet"'));
    expect((await read(zipSync(parts))).rows).toEqual(EXPECTED);
  });

  it('or points out that cells of an xlsx may be merged', async () => {
    const rows = [HEADER, DATA[0].with(1, { value: 'a', rowSpan: 2 }), DATA[1].with(1, null)];
    const { notes } = await read(await writeWorkbook(rows).toBuffer());
    expect(notes).toContain('no "device". If its cells are merged');
  });
});

describe('separators and headers', () => {
  test.each([
    ['one column', 'level\n1.5\n2\n', ['level'], [[1.5], [2]]],
    ['one column of decimal commas', 'level\n1,5\n2,25\n', ['level'], [[1.5], [2.25]]],
    ['one column with units', 'air level\n1.5 m\n25 cm\n', ['air level'], [[1.5], [0.25]]],
    [
      'semicolons inside every text',
      'x,tags\n1,a;b\n2,a;c\n',
      ['x', 'tags'],
      [
        [1, 'a;b'],
        [2, 'a;c'],
      ],
    ],
    ['commas in names and numbers', 'T, in;T, out\n1,5;2,5\n', ['T, in', 'T, out'], [[1.5, 2.5]]],
    [
      'no header',
      '1,a\n2,b\n',
      ['column1', 'column2'],
      [
        [1, 'a'],
        [2, 'b'],
      ],
    ],
    ['numbered channels', 'time,2,1\n2024-01-01,5,6\n', ['1', '2'], [[6, 5]]],
    [
      'only text',
      'a,b\nx,y\nz,y\n',
      ['a', 'b'],
      [
        ['x', 'y'],
        ['z', 'y'],
      ],
    ],
    ['a bad first row', 'a,b\nfoo,bar\n1,2\n3,4\n', ['a', 'b'], ['bad-value', [1, 2], [3, 4]]],
    [
      'a first row that is like units',
      'x,wd\n,N\n1,W\n',
      ['x', 'wd'],
      [
        [null, 'N'],
        [1, 'W'],
      ],
    ],
    [
      'more bad rows than good',
      'a,b\n1,2\nrubbish\n1,2,3\n',
      ['a', 'b'],
      [[1, 2], 'malformed', 'malformed'],
    ],
    [
      'a total beside names',
      'zone,x\nA,1\nB,2\nTotal,3\n',
      ['zone', 'x'],
      [
        ['A', 1],
        ['B', 2],
      ],
    ],
    ['names that are taken', 'a,a,__proto__\n1,2,3\n', ['a', 'a_2', '__proto___2'], [[1, 2, 3]]],
    [
      'a last field that most rows omit',
      'a,note\n1,x\n2\n3\n',
      ['a', 'note'],
      [
        [1, 'x'],
        [2, null],
        [3, null],
      ],
    ],
    [
      'a quoted line break',
      'x,note\n1,"a\nb"\n2,"say ""c"""\n',
      ['x', 'note'],
      [
        [1, 'a\nb'],
        [2, 'say "c"'],
      ],
    ],
  ])('reads %s', async (_, content, names, values) => {
    expect(await read(content)).toMatchObject({ names, values });
  });

  it('follows --separator, --header and --encoding', async () => {
    const content = iconv.encode('1~2\nзона~2\nюг~5\n', 'koi8-r');
    expect(await read(content, { separator: '~', header: 2, encoding: 'koi8-r' })).toMatchObject({
      names: ['2', 'зона'],
      values: [[5, 'юг']],
    });
  });

  it('says when it takes text for windows-1252', async () => {
    const { notes } = await read(iconv.encode(CSV, 'windows-1252'));
    expect(notes).toMatch(/windows-1252.*--encoding/);
  });

  test.each([
    ['windows-1252', 20_000],
    ['windows-1252', 50_000],
    ['utf-8', 50_000],
  ])('reads a first accent in %s after %i rows', async (encoding, before) => {
    const content = `device,x\n${lines(before, () => 'abc,1')}Zoë,2\n`;
    expect((await read(iconv.encode(content, encoding))).rows.at(-1).device).toBe('Zoë');
  });

  test.each(['utf-8', 'windows-1252'])(
    'reads a first accent that ends a chunk, in %s',
    async (encoding) => {
      const start = `x,device\n${lines(50_000, () => '1,abc')}`.padEnd(5 * 65_536 - 5, '\n');
      const { rows } = await read(iconv.encode(`${start}2,Zoë`, encoding));
      expect(rows.at(-1).device).toBe('Zoë');
    },
  );

  it("does not take a sensor's name for the start of an image", async () => {
    expect((await read('BME280 (°C),x\n1,2\n')).names).toEqual(['BME280 (°C)', 'x']);
  });
});

describe('a bad row fails alone, with its text', () => {
  test.each([
    ['a short row', '7', 'malformed'],
    ['a long row', '7,8,9', 'malformed'],
    ['an unclosed quote', '"7,8', 'malformed'],
    ['a word', 'about 7,', 'bad-value'],
    ['1e999', '1e999,', 'bad-value'],
    ['no value at all', 'NA,null', 'no-values'],
  ])('%s', async (_, text, reason) => {
    const good = lines(3, (i) => `${i},2`);
    const { rows } = await read(`a,b\n${good}${text}\n${good}${text}\n${good}`);
    expect(rows.filter((row) => !row.values)).toMatchObject([
      { row: 4, reason, text },
      { row: 8, reason, text },
    ]);
    expect(rows).toHaveLength(11);
  });

  test.each(['???', '{"a":', '{"a":1,', '7', '{"a":1e999}'])(
    'the JSON line %s, even as the first',
    async (text) => {
      const { rows } = await read(`${text}\n{"a":1}\n${text}\n{"a":2}\n{"a":3}\n`);
      expect(rows.map((row) => row.values?.[0] ?? row.text)).toEqual([text, 1, text, 2, 3]);
    },
  );

  it('an element of a JSON array, beside what Python writes for a missing number', async () => {
    const { values } = await read('[\n{"a":1,"b":NaN},\n{"a":oops},\n{"a":2,"b":3,}\n]');
    expect(values).toEqual([[1, null], 'malformed', [2, 3]]);
  });

  it('the cut-off end of a JSON array', async () => {
    expect((await read('[{"a":1},\n{"a":2},\n{"a"')).values).toEqual([[1], [2], 'malformed']);
  });
});

test.each([
  ['an empty file', '', 'is empty'],
  ['a header alone', 'a,b\n', 'no data rows'],
  ['unquoted decimal commas', 'a,b\n1,5,2,5\n2,5,3,5\n', 'has 2 fields, but most rows have 4'],
  ['one unquoted decimal comma', 'a,b\n21,5,3\n21,7,4\n', '--separator or --header'],
  [
    'a header longer than any row',
    'wind speed rain\n1 2\n3 4\n',
    'has 3 fields, but most rows have 2',
  ],
  ['a damaged gzip file', gzipSync(CSV).subarray(0, 60), 'damaged gzip'],
  ['a zip that is no workbook', 'PK\x03\x04 and so on', 'zip archive'],
  ['Parquet', 'PAR1\x15\x04', 'a Parquet file that is damaged'],
  ['a web page', '<!DOCTYPE html>\n<html>', 'HTML'],
  ['an image', Buffer.from(Array.from({ length: 256 }, (_, i) => (i * 7) % 61)), 'not text'],
  [
    'an endless line',
    `a\n1\n${'1'.repeat(INPUT_LIMITS.lineLength + 1)}`,
    'line 3: a line may have at most',
  ],
  [
    'too many variables',
    `${lines(129, (i) => `x${i}`).replaceAll('\n', ',')}\n${'1,'.repeat(129)}`,
    'limit is 128',
  ],
  ['too many columns', lines(2, () => '1,'.repeat(5000)), 'more than 4,096 columns'],
])('refuses %s, naming the cause', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

describe('fuzzing', () => {
  it('reads back any table that a CSV library writes', async () => {
    const text = fc
      .stringMatching(/^z[a-z ,;"|\t\n]{0,6}z$/)
      .map((name) => name.replace(/\s+/g, (space) => space[0]));
    const row = fc.tuple(
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
      text,
      fc.integer(),
    );
    const dialect = fc.record({
      delimiter: fc.constantFrom(',', ';', '\t', '|'),
      newline: fc.constantFrom('\n', '\r\n'),
      quotes: fc.boolean(),
    });
    const variables = { a: {}, b: { type: 'nominal' }, c: {} };
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(row, { minLength: 1, selector: (cells) => cells[1].replace(/\s/g, ' ') }),
        dialect,
        async (data, settings) => {
          const content = Papa.unparse([['a', 'b', 'c'], ...data], settings);
          expect((await read(content, {}, { variables })).values).toEqual(data);
        },
      ),
      { numRuns: 150 },
    );
  });

  it('reads a damaged file or explains why not, and never crashes', async () => {
    const edits = fc.array(
      fc.tuple(
        fc.nat(),
        fc.nat(30),
        fc.oneof(
          fc.constantFrom(...'",;\n\r\0#[]{}:'),
          fc.string({ unit: 'binary', maxLength: 2 }),
        ),
      ),
      { maxLength: 6 },
    );
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(CSV, JSONL, JSON.stringify(OBJECTS, null, 1), 'a\n1\n'),
        edits,
        async (original, changes) => {
          const content = changes.reduce(
            (text, [at, cut, insert]) =>
              text.slice(0, at % (text.length + 1)) +
              insert +
              text.slice((at % (text.length + 1)) + cut),
            original,
          );
          const result = await read(content).catch((error) => error);
          if (!result.rows) return expect(result).toBeInstanceOf(WeirError);
          for (const row of result.rows) {
            expect(row.values?.length ?? result.names.length).toBe(result.names.length);
          }
        },
      ),
      { numRuns: 200 },
    );
  });
});
