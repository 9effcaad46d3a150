import { parseConfig } from '../../../../lib/config/config.js';
import { withChanges } from '../../../../lib/model/units/recorded.js';
import { UnitConverter } from '../../../../lib/model/units/converter.js';
import { Schema } from '../../../../lib/store/lake/schema.js';

const configIn = (unit?: string, others = {}) =>
  parseConfig({ name: 't', partitions: ['p'], variables: { x: { unit }, ...others } });
const variablesIn = (unit?: string, others = {}) => configIn(unit, others).variables;

/** For a variable `x` that has had these units in turn, each for 100 ms. The last is today's. */
function after(...units: (string | undefined)[]) {
  const history = units.reduce((so, unit, i) => withChanges(so, variablesIn(unit), 100 * i), []);
  return new UnitConverter(variablesIn(units.at(-1)), history);
}

test.each([
  ['converts', ['°C', '°F'], '°C', 100, { x: 212 }],
  ['converts after a change back', ['°C', '°F', '°C'], '°F', 212, { x: 100 }],
  ['takes no unit for the first', [undefined, '°C', 'K', '°F'], undefined, 100, { x: 212 }],
  ['changes nothing when a unit is first named', [undefined, '°F'], undefined, 100, { x: 100 }],
  ['changes nothing when its name is removed', ['°C', undefined], '°C', 100, { x: 100 }],
  ['takes another spelling for the same', ['degC', '°C'], 'degC', 21.4, { x: 21.4 }],
  ['keeps apart what measures something else', ['°C', '%'], '°C', 5, { x: null, 'x (°C)': 5 }],
  [
    'keeps apart a unit that it does not know',
    ['ticks', 'm'],
    undefined,
    5,
    { x: null, 'x (ticks)': 5 },
  ],
  ['stays finite', ['km', 'mm'], 'km', -1e308, { x: -Number.MAX_VALUE }],
  ['keeps apart text', ['°C', '°F'], '°C', 'high', { x: null, 'x (text)': 'high' }],
])('the converter %s', (_, units, recorded, x, values) => {
  const record = { values: { x }, units: recorded && { x: recorded } };
  expect(new Schema(configIn(), after(...units)).showSampled(record)).toEqual({ values });
});

test('a number that is kept apart takes its mark along, and the name of no variable', () => {
  const converter = new UnitConverter(variablesIn('%', { 'x (°C)': {} }), []);
  const mark = { variable: 'x', quality: 'suspect', reason: 'drifting', withheld: false } as const;
  const values = { x: 5, 'x (°C)': 6 };
  const row = { values, raw: values, units: { x: '°C' }, marks: [mark], corrected: [] };
  expect(new Schema(configIn(), converter).show(row)).toMatchObject({
    values: { x: null, 'x (°C)': 6, 'x (°C) (earlier)': 5 },
    marks: [{ ...mark, variable: 'x (°C) (earlier)' }],
  });
});

test("an incident's band is out of date only if the unit has changed since", () => {
  expect([50, 150].map((time) => after('°C', '°F').hasChangedSince('x', time))).toEqual([
    true,
    false,
  ]);
  expect(after(undefined, '°C').hasChangedSince('x', 50)).toBe(false);
});
