import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { EXPORT_FORMATS, writeTable } from '../../../../lib/ingest/files/write/index.js';
import { exportColumns } from '../../../../lib/ingest/files/write/record.js';
import { fileReader } from './support.js';

const read = fileReader();
const jsonl = (...records) => records.map((record) => JSON.stringify(record)).join('\n');
const TIME = Date.UTC(2026, 0, 5);

describe('tags', () => {
  it('are the columns that payload.tags and the topics name', async () => {
    const { rows } = await read(
      'device,Ort,floor,t\na,north,2,20\n',
      {},
      {
        partitions: [{ name: 'a', topic: 'x/{floor}/{device}' }],
        variables: { t: {} },
        payload: { tags: { site: 'Ort' } },
      },
    );
    expect(rows).toMatchObject([{ values: [20], tags: { site: 'north', floor: '2' } }]);
  });

  it("may lie outside a dialect's values", async () => {
    const uplink = { deviceInfo: { devEui: 'e', tenantName: 'farm' }, object: { t: 20 } };
    const payload = { tags: { tenant: 'deviceInfo.tenantName' } };
    const { rows } = await read(jsonl(uplink), {}, { variables: { t: {} }, payload });
    expect(rows).toMatchObject([{ device: 'e', values: [20], tags: { tenant: 'farm' } }]);
  });
});

describe('a JSON file follows the payload settings', () => {
  const under = async (payload, ...records) => {
    const settings = { variables: { t: {}, h: {} }, payload, gate: { enforce: 'value' } };
    return (await read(jsonl(...records), {}, settings)).rows;
  };

  it.each([
    [
      { records: 'meters', device: 'm' },
      {
        meters: [
          { m: 'a', t: 1 },
          { m: 'b', h: 2 },
        ],
      },
    ],
    [{ records: '*' }, { a: { t: 1 }, b: { h: 2 } }],
    [
      { variable: 'what', value: 'n' },
      [
        { device: 'a', what: 't', n: 1 },
        { device: 'b', what: 'h', n: 2 },
      ],
    ],
    [
      { variable: 'name' },
      [
        { device: 'a', name: 't', value: 1 },
        { device: 'b', name: 'h', value: 2 },
      ],
    ],
  ])('%j', async (payload, record) => {
    expect(await under(payload, record)).toMatchObject([
      { device: 'a', values: [1, null] },
      { device: 'b', values: [null, 2] },
    ]);
  });

  it('reads the device, id and tags beside a unit that is given for the whole record', async () => {
    const record = { device: 'a', id: 'm1', site: 'york', t: 21, unit: '°C' };
    expect(await under({ tags: ['site'] }, record)).toEqual([
      { row: 1, device: 'a', time: null, id: 'm1', values: [21, null], tags: { site: 'york' } },
    ]);
    expect((await read(jsonl(record))).rows).toMatchObject([{ device: 'a', id: 'm1' }]);
  });

  it("takes no reading's id from a device's template", async () => {
    expect(await under({ device: '{model}-{id}' }, { model: 'TX', id: 700, t: 1 })).toEqual([
      { row: 1, device: 'TX-700', time: null, values: [1, null] },
    ]);
  });

  it('refuses what is not in the format, and what the format forbids', async () => {
    const packs = [[{ n: 't', v: 1 }], { t: 1 }, [{ n: 't', v: 1, x_: 1 }]];
    expect(await under({ format: 'senml' }, ...packs)).toMatchObject([
      { values: [1, null] },
      { reason: 'malformed', detail: expect.stringContaining('not in the format senml') },
      { detail: expect.stringContaining('x_') },
    ]);
  });

  it('refuses a record with a variable in a list that is not read, as a stack does', async () => {
    expect(await under({}, { t: 1 }, { t: 2, probes: [{ h: 3 }, { h: 4 }] })).toMatchObject([
      { values: [1, null] },
      { reason: 'ambiguous', detail: expect.stringContaining('h is in the list probes') },
    ]);
  });

  it('drops the moments of an entity that hold no variable', async () => {
    const at = (observedAt) => ({ type: 'Property', value: 1, observedAt });
    const entity = {
      id: 'urn:ngsi-ld:Room:a',
      type: 'Room',
      t: [at('2026-01-05T00:00:00Z'), at('2026-01-05T00:01:00Z')],
      other: [at('2026-01-05T00:02:00Z'), at('2026-01-05T00:03:00Z')],
    };
    expect(await under({}, entity)).toMatchObject([{ values: [1, null] }, { values: [1, null] }]);
  });

  it("keeps a sender's marks, with a configuration and without", async () => {
    const entry = { propertyAlias: '/a/t', value: { doubleValue: 1 }, quality: 'UNCERTAIN' };
    const marked = [{ inputFindings: [{ variable: 't', quality: 'suspect', reason: 'sender' }] }];
    expect(await under({}, entry)).toMatchObject(marked);
    expect((await read(jsonl(entry))).rows).toMatchObject(marked);
    expect(await under({}, { t: { value: 1, quality: 'UNCERTAIN' } })).toMatchObject(marked);
  });
});

describe.each(EXPORT_FORMATS)('an export as %s, with marks and tags', (format) => {
  const names = ['air', 'air_quality', 'value'];
  const tags = { site: '=north', flag: 'red', id: '007', unit: 'A', type: 'x', Air: 'dry' };
  const common = { partition: 'p', device: 'd', score: 1, flag: null, tags };
  const readings = [
    { ...common, time: TIME, values: { air: 1.5, air_quality: 3, value: 7 } },
    {
      ...common,
      time: TIME + 1000,
      values: { air: null, air_quality: 4, value: 8 },
      marks: [
        { variable: 'air', quality: 'bad', withheld: true },
        { variable: 'value', quality: 'suspect' },
      ],
    },
  ];

  it('reads back whole, also under the configuration that it gives', async () => {
    const output = new PassThrough();
    const variables = names.map((name) => ({ name, type: 'numeric' as const }));
    const schema = { variables, tags: Object.keys(tags) };
    const [bytes] = await Promise.all([
      buffer(output),
      writeTable(
        { rows: Readable.from(readings), columns: exportColumns(schema) },
        { format, output },
      ),
    ]);

    const inferred = await read(bytes);
    const settings = inferred.file.configInput('a', ['a']);
    expect(settings.payload).toEqual({ tags: Object.keys(tags) });
    const payload = { ...settings.payload, format: 'influx' };
    for (const back of [inferred, await read(bytes, {}, { ...settings, payload })]) {
      expect(back.names).toEqual(names);
      expect(back.rows).toEqual([
        { row: 1, device: 'd', time: TIME, values: [1.5, 3, 7], tags },
        {
          ...{ row: 2, device: 'd', time: TIME + 1000, values: [null, 4, 8], tags },
          inputFindings: [
            expect.objectContaining({ variable: 'air', quality: 'bad' }),
            expect.objectContaining({ variable: 'value', quality: 'suspect' }),
          ],
        },
      ]);
    }
  });
});

it('says that the variable column of a long table is empty', async () => {
  const { notes } = await read('time,device,variable,value\n2026-01-05,a,,1\n2026-01-06,a,,2\n');
  expect(notes).toContain('The column "variable" is empty');
});

test.each([
  ['x\n15 °C\n59 °F\n16 °C\n', [15, 15, 16]],
  ['x,x_unit\n15,°C\n59,°F\n16,°C\n', [15, 15, 16]],
  ['{"x":"15 °C"}\n{"x":{"value":59,"unit":"°F"}}\n{"x":"16 °C"}\n', [15, 15, 16]],
  ['x\n59 °F\n60\n61 °F\n', [59, 60, 61]],
])('a variable with no unit has the usual one of %j', async (content, expected) => {
  expect((await read(content, {}, { variables: { x: {} } })).values.flat()).toEqual(expected);
});
