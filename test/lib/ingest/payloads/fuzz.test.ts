import fc from 'fast-check';
import { encodeReadings, topicLevel } from '../../../../lib/ingest/payloads/index.js';
import { splitJson } from '../../../../lib/ingest/payloads/json/splitter.js';
import { bytesOf, configWith, decoderWith, factsIn, SHAPES } from './support.js';

const variables = {
  temperature: { unit: '°C', missing: [0], path: 'a.temperature' },
  humidity: {},
  time: { type: 'nominal', missing: ['a'] },
  constructor: { type: 'binary' },
};
const decode = decoderWith({ variables });

const WORDS =
  'temperature humidity a time timestamp device id value unit units unitCode object observedAt n bn v bv t bt u vs state reported data readings subject property TempUnit end_device_ids $weir values __proto__ constructor °F name fields tags metrics entity_id attributes propertyAlias propertyValues timeInSeconds devEUI rxInfo objectJSON metadata body type quality bver';
const word = fc.constantFrom(...WORDS.split(' '));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      word,
      fc.double(),
      fc.integer({ min: -1, max: 2 }),
      fc.boolean(),
      fc.constant(null),
      fc.string(),
    ),
    fc.array(tie('json'), { maxLength: 4 }),
    { arbitrary: fc.dictionary(word, tie('json'), { maxKeys: 6 }), weight: 3 },
  ),
}));
const damaged = fc
  .tuple(
    fc.constantFrom(...Object.values(SHAPES)),
    fc.nat(),
    fc.nat(3),
    fc.string({ maxLength: 2 }),
  )
  .map(([shape, at, cut, insert]) => {
    const text = JSON.stringify(shape);
    return text.slice(0, at % text.length) + insert + text.slice((at % text.length) + cut);
  });
const payloads = fc.oneof(fc.uint8Array(), damaged, { arbitrary: json, weight: 4 }).map(bytesOf);
const RUNS = { numRuns: 1500 };

it('gives well-formed readings, or refusals whose payload is refused again, for any bytes', () => {
  fc.assert(
    fc.property(payloads, (payload) => {
      const results = decode(payload);
      expect(results.length).toBeGreaterThan(0);
      for (const { values, time, payload: kept, reason } of results) {
        expect(time === null || Number.isInteger(time)).toBe(true);
        if (!values) {
          expect(decode(kept).map((again) => 'reason' in again)).toEqual([Boolean(reason)]);
        } else {
          expect(
            values.slice(0, 2).every((value) => value === null || Number.isFinite(value)),
          ).toBe(true);
        }
      }
    }),
    RUNS,
  );
});

it('gives well-formed facts or refusals for any bytes', () => {
  fc.assert(
    fc.property(payloads, (payload) => {
      const results = factsIn(payload);
      expect(results.length).toBeGreaterThan(0);
      for (const { subject, property, value, time } of results.filter((fact) => !fact.reason)) {
        expect([subject, property]).toEqual([
          expect.stringMatching(/./s),
          expect.stringMatching(/./s),
        ]);
        expect(
          typeof value === 'number'
            ? Number.isFinite(value)
            : ['string', 'boolean'].includes(typeof value),
        ).toBe(true);
        expect(time === null || Number.isInteger(time)).toBe(true);
      }
    }),
    RUNS,
  );
});

it('decodes what it encodes, whatever the paths and missing-value codes', () => {
  const name = fc.string({ minLength: 1 }).map((text) => text.trim() || 'a');
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const readings = fc.array(
    fc.record(
      {
        device: fc.option(name),
        time: fc.option(fc.integer({ min: -1e12, max: 4e12 })),
        id: fc.uuid(),
        values: fc.tuple(
          fc.oneof(number, fc.constant(0)),
          fc.option(number),
          fc.option(name),
          fc.option(fc.boolean()),
        ),
      },
      { requiredKeys: ['device', 'time', 'values'] },
    ),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(readings, (sent) => {
      expect(decode(encodeReadings(configWith({ variables }), sent))).toEqual(sent);
    }),
  );
});

it('splits an array into its elements wherever the text is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.nat(), (values, at) => {
      const text = JSON.stringify(values, null, 1).slice(1);
      const first = splitJson(text.slice(0, at % text.length));
      const second = splitJson(first.rest + text.slice(at % text.length));
      const pieces = [...first.values, ...second.values];
      expect(JSON.stringify(pieces.map((piece) => JSON.parse(piece)))).toBe(JSON.stringify(values));
    }),
  );
});

it('gives different names different levels, each of which a broker accepts', () => {
  const names = fc.uniqueArray(
    fc.oneof(
      fc.string({ unit: 'binary', maxLength: 300, size: 'max' }),
      fc.constantFrom('-', '%2D', 'a/b', 'a%2Fb', '', '%', '#'),
    ),
  );
  fc.assert(
    fc.property(names, (texts) => {
      const levels = texts.map(topicLevel);
      expect(new Set(levels).size).toBe(texts.length);
      for (const level of levels) {
        expect(level).toMatch(/^(?!-$)[^/+#\p{Cc}]+$/u);
        expect(Buffer.byteLength(level)).toBeLessThanOrEqual(96);
      }
    }),
  );
});
