import fc from 'fast-check';
import { UNIT_ALIASES, UNIT_CODES } from '../../../../lib/model/units/names.js';
import { convert, isKnownUnit } from '../../../../lib/model/units/convert.js';

test.each([
  [59, '°F', 15, '°C'],
  [32, 'F', 0, 'Cel'],
  [-40, 'FAH', -40, '℃'],
  [273.15, 'K', 0, 'degC'],
  [101_325, 'Pa', 1013.25, 'hPa'],
  [1, 'bar', 1000, 'mbar'],
  [1, 'mb', 1, 'hPa'],
  [36, 'km/h', 10, 'm/s'],
  [1, 'kn', 1.852, 'KMH'],
  [5, 'kWh', 5000, 'Wh'],
  [1, 'MW', 1e9, 'mW'],
  [1, 'mg/m³', 1000, 'µg/m3'],
  [1, 'mg m-3', 1000, 'ug/m^3'],
  [1, 'ppm', 1000, 'ppb'],
  [40, '%RH', 40, '%'],
  [0.4, '/', 40, '%'],
  [1, 'm³/h', 1000, 'L/h'],
  [3300, 'mV', 3.3, 'V'],
  [1, 'in', 25.4, 'mm'],
  [60, 'rpm', 60, 'RPM'],
  [7, 'NTU', 7, 'ntu'],
])('%s %s is %s %s', (value, from, expected, to) => {
  expect(convert(value, from, to)).toBeCloseTo(expected, 5);
});

it('leaves no rounding noise', () => {
  expect([convert(59, '°F', '°C'), convert(32, '°F', '°C'), convert(0.07, 'kW', 'W')]).toEqual([
    15, 0, 70,
  ]);
});

test.each([
  ['kg', '°C'],
  ['ppm', 'µg/m³'],
  ['dBm', 'mW'],
  ['dBm', 'm'],
  ['Nm', 'nm'],
  ['NTU', '%'],
])('does not convert %s to %s', (from, to) => {
  expect(convert(1, from, to)).toBeUndefined();
});

it('knows every code and alias that it lists, bar the logarithmic', () => {
  expect(
    [...UNIT_CODES.keys(), ...UNIT_ALIASES.keys()].filter((unit) => !isKnownUnit(unit)),
  ).toEqual(['2N']);
});

it('gives a finite number or nothing for any text as a unit', () => {
  const unit = fc.oneof(fc.string(), fc.stringMatching(/^[mskgKCtemp^*/ 0-9-]{1,32}$/));
  fc.assert(
    fc.property(unit, (from) => Number.isFinite(convert(1, from, 'm') ?? 0)),
    { numRuns: 1000 },
  );
});
