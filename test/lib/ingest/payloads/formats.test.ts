import { encode } from 'cborg';
import fc from 'fast-check';
import { FORMAT_NAMES } from '../../../../lib/config/payload-formats.js';
import { encodeReadings } from '../../../../lib/ingest/payloads/index.js';
import { configWith, decoderWith, TEN, textOf } from './support.js';

const SEEDED = { seed: 1, numRuns: 500 };

test.each(FORMAT_NAMES)('%s reads what `weir send` publishes, and answers any bytes', (format) => {
  const decode = decoderWith({ payload: { format } });
  const readings = [{ device: 'a', time: TEN, values: [21.5, null] }];
  expect(decode(encodeReadings(configWith(), readings))).toEqual(readings);
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => decode(bytes).length > 0),
    SEEDED,
  );
});

describe('line protocol', () => {
  const decode = decoderWith();

  test.each(['', '000', '000000', '000000000'])('reads seconds followed by "%s"', (zeros) => {
    expect(decode(`air,host=a temperature=21.5,humidity=40i ${TEN / 1000}${zeros}`)).toEqual([
      { device: 'a', time: TEN, values: [21.5, 40] },
    ]);
  });

  test('fails a bad line alone', () => {
    const results = decode(
      '# note\r\nair temperature=1\r\n\r\nair,a temperature=2\nhumidity value=3',
    );
    expect(results.map((result) => result.values ?? textOf(result.payload))).toEqual([
      [1, null],
      'air,a temperature=2',
      [null, 3],
    ]);
  });

  test('undoes every escape', () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'ab ,="\\é#'), maxLength: 8 })
      .map((middle) => `x${middle}x`);
    const name = (sent) => sent.replace(/[ ,=\\]/g, '\\$&');
    fc.assert(
      fc.property(text, text, text, text, (measurement, device, key, value) => {
        const line = `${name(measurement)},device=${name(device)} ${name(key)}="${value.replace(/["\\]/g, '\\$&')}",on=T`;
        const variables = { [key]: { type: 'nominal' }, on: { type: 'binary' } };
        expect(decoderWith({ variables, payload: { format: 'influx' } })(line)).toEqual([
          { device, time: null, values: [value, true] },
        ]);
      }),
      { ...SEEDED, numRuns: 200 },
    );
  });
});

describe('CBOR', () => {
  const decode = decoderWith({ payload: { format: 'cbor' } });

  test('reads as the same message does in JSON', () => {
    const value = fc.oneof(
      fc.double({ noDefaultInfinity: true, noNaN: true }),
      fc.integer(),
      fc.string(),
      fc.constant(null),
    );
    const record = fc.record({ device: fc.string(), temperature: value, humidity: value });
    const outcome = (payload) => decode(payload).map((result) => ({ ...result, payload: null }));
    fc.assert(
      fc.property(fc.oneof(record, fc.array(record, { minLength: 1 })), (json) => {
        expect(outcome(encode(json))).toEqual(outcome(json));
      }),
      SEEDED,
    );
  });

  test.each(['cbor', 'senml'])("under %s reads SenML's numbered labels", (format) => {
    const pack = [
      new Map<number, unknown>([
        [-2, 'a:'],
        [-3, TEN / 1000],
        [0, 'temperature'],
        [1, 'K'],
        [2, 288.15],
      ]),
      new Map<number, unknown>([
        [0, 'humidity'],
        [2, 40],
      ]),
    ];
    expect(decoderWith({ payload: { format } })(encode(pack))).toEqual([
      { device: 'a', time: TEN, values: [15, 40] },
    ]);
  });

  test('reads a tagged time, a decimal fraction and a half float', () => {
    const hex = (item) => Buffer.from(encode(item)).toString('hex');
    const map = `a3${hex('time')}c1${hex(TEN / 1000)}${hex('temperature')}c4${hex([-1, 215])}${hex('humidity')}f95100`;
    expect(decode(Buffer.from(map, 'hex'))).toEqual([
      { device: 'd1', time: TEN, values: [21.5, 40] },
    ]);
  });

  const map = (entries: Record<string, string>) =>
    Buffer.concat([
      Buffer.of(0xa0 + Object.keys(entries).length),
      ...Object.entries(entries).flatMap(([key, hex]) => [encode(key), Buffer.from(hex, 'hex')]),
    ]);

  test.each([
    ['a bignum', 'c2420100', 256],
    ['a negative bignum', 'c3420100', -257],
    ['an empty bignum', 'c240', 0],
    ['a bignum beyond 64 bits', 'c249010000000000000000', 2 ** 64],
    ['a decimal fraction of a bignum', 'c48221c2420866', 21.5],
    ['a bigfloat', 'c5822003', 1.5],
    ['a rational', 'd81e820104', 0.25],
    ['a 32-bit float', 'fa41aa6666', 21.3],
    ['a whole 32-bit float', 'fa4ed2b712', 1767606528],
    ['a half float', 'f94d44', 21.0625],
  ])('reads %s', (_, temperature, value) => {
    expect(decode(map({ temperature }))).toMatchObject([{ values: [value, null] }]);
  });

  test.each(['420866', 'd841420866', '4101'])('takes the bytes %s for no value', (temperature) => {
    const batch = Buffer.concat([Buffer.of(0x81), map({ temperature })]);
    const [refused] = decode(batch);
    expect([refused, ...decode(refused.payload)]).toMatchObject([
      { reason: 'bad-value' },
      { reason: 'bad-value' },
    ]);
    const variables = { temperature: { type: 'binary' } };
    expect(decoderWith({ variables, payload: { format: 'cbor' } })(batch)).toMatchObject([
      { reason: 'bad-value' },
    ]);
  });

  test('takes bytes for a name, and not for a time', () => {
    const sent = { device: '420866', temperature: '01' };
    expect(decode(map(sent))).toMatchObject([{ device: '0866' }]);
    expect(decode(map({ ...sent, time: '451767607200' }))).toMatchObject([{ reason: 'bad-time' }]);
  });

  test('matches a missing code that was a 32-bit float, as JSON does', () => {
    const variables = { temperature: { missing: [-999.9] }, humidity: {} };
    const read = decoderWith({ variables, payload: { format: 'cbor' } });
    const inJson = { temperature: Math.fround(-999.9), humidity: 1 };
    for (const sent of [map({ temperature: 'fac479f99a', humidity: '01' }), inJson]) {
      expect(read(sent)).toMatchObject([{ values: [null, 1] }]);
    }
  });

  test.each([
    ['c201', 'malformed'],
    ['c482616101', 'malformed'],
    ['81'.repeat(40) + '01', 'too-large'],
    ['81'.repeat(100_000), 'malformed'],
    ['9affffffff01', 'malformed'],
  ])('refuses bad numbers, and nesting and lengths beyond its limits (%#)', (hex, reason) => {
    expect(decode(Buffer.from(hex, 'hex'))).toMatchObject([{ reason }]);
  });
});
