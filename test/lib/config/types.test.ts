import fc from 'fast-check';
import { configOfType } from '../../../lib/config/by-type.js';
import { parseConfig } from '../../../lib/config/config.js';
import { withOnlyType } from '../../../lib/config/device-types.js';
import { globMatcher } from '../../../lib/config/glob.js';
import { groupOf } from '../../../lib/config/groups.js';
import { nameWithUnit } from '../../../lib/model/wording.js';
import { configFormat } from '../../../lib/formats/index.js';

const room = {
  partitions: [{ name: 'room-1', topic: 'esp/{site}/{device}' }, 'room-2'],
  variables: { temperature: { min: 0, max: 40 }, door: { type: 'binary' } },
};
const meter = {
  partitions: 2,
  variables: { energy: { type: 'counter' } },
  gate: { warmup: 50, rejectRate: undefined, fuzzy: { upperWidth: 0.7 } },
  payload: { format: 'influx' },
};
const SITE = {
  name: 'site',
  gate: { enforce: 'value', rejectRate: 0.02, fuzzy: { lowerWidth: 0.3 } },
  payload: { id: false, decoder: { source: 'a script' } },
  deviceTypes: { room, meter },
  groups: {
    cold: { devices: ['freezer-*', 'cellar'], variables: { temperature: { min: -40 } } },
    coast: { tags: { site: ['bay', 'port-?'] }, types: ['room'] },
    both: { devices: ['x*'], tags: { site: 'hill' } },
  },
};
const site = parseConfig(SITE);

describe('a device type', () => {
  test('has its own settings over the top-level ones, and counted partitions named after it', () => {
    expect(configOfType(site, 'meter')).toMatchObject({
      type: 'meter',
      partitions: [{ name: 'meter-1' }, { name: 'meter-2' }],
      variables: [{ name: 'energy' }],
      gate: {
        enforce: 'value',
        rejectRate: 0.02,
        warmup: 50,
        fuzzy: { upperWidth: 0.7, lowerWidth: 0.3 },
      },
      payload: { format: 'influx', id: false },
    });
    expect(site).toMatchObject({ type: 'room', gate: { warmup: 1000 } });
    expect(() => configOfType(site, 'pump')).toThrow('one of room, meter; "pump" is not');
  });

  test('that is added changes nothing of the type `readings`, which stays first', () => {
    const alone = { name: 'site', partitions: ['p1'], variables: { t: {} } };
    const { weir, ...after } = parseConfig({ ...alone, deviceTypes: { meter } });
    expect({ ...after, weir: { ...weir, deviceTypes: weir.deviceTypes.slice(0, 1) } }).toEqual(
      parseConfig(alone),
    );
  });

  test('is the same in a stack of its own', () => {
    for (const own of site.weir.deviceTypes) {
      expect(parseConfig(withOnlyType(SITE, own.type)).weir.deviceTypes).toEqual([own]);
    }
  });

  test('comes back from the deployed configuration, which holds a shared decoder once', () => {
    const json = JSON.stringify(configFormat.write(site.weir));
    expect(configFormat.read(configFormat.version, JSON.parse(json))).toEqual(site.weir);
    expect(json.match(/a script/g)).toHaveLength(1);
  });
});

const withType = (other: object) => ({ deviceTypes: { room, other: { ...meter, ...other } } });
const many = (length: number, partitions: number) => ({
  groups: {},
  deviceTypes: Object.fromEntries(
    Array.from({ length }, (_, i) => [`t${i}`, { ...meter, partitions }]),
  ),
});

test.each([
  [{ deviceTypes: {} }, 'partitions: is required'],
  [{ partitions: 1 }, 'variables: is required'],
  [{ deviceTypes: { 'a/b': room } }, 'deviceTypes.a/b: must be named by a letter'],
  [{ deviceTypes: { room, Room: meter } }, 'deviceTypes.Room: the name is taken by the type room'],
  [{ ...room, deviceTypes: { readings: meter } }, 'the name is taken by the top-level partitions'],
  [withType({ partitions: 0 }), 'deviceTypes.other.partitions: must be at least 1'],
  [withType({ partitions: ['room-2'] }), 'the type room has a partition "room-2" too'],
  [
    withType({ partitions: [{ name: 'o', topic: 'esp/bay/#' }] }),
    'overlaps esp/+/+ of the type room',
  ],
  [withType({ variables: {} }), 'deviceTypes.other.variables: must name 1 to 128'],
  [withType({ gate: { warmup: 1 } }), 'deviceTypes.other.gate.warmup: must be at least 10'],
  [many(33, 1), 'at most 32 types'],
  [many(2, 51), 'at most 100 partitions'],
  [{ groups: { g: {} } }, 'groups.g: must choose its members'],
  [{ groups: { g: { devices: ['a'], types: ['pump'] } } }, '"pump" is not one of room, meter'],
  [
    { groups: { g: { devices: ['a'], variables: { rpm: {} } } } },
    'variables.rpm: is not a variable',
  ],
  [{ groups: { g: { devices: ['a'], variables: { door: { min: 0 } } } } }, 'has no min or max'],
  [
    { groups: { g: { devices: ['a'], variables: { temperature: { min: 50 } } } } },
    'min would be 50 and max 40',
  ],
])('mistake %# is refused by name', (changes, words) => {
  expect(() => parseConfig({ ...SITE, ...changes })).toThrow(words);
});

describe('a group', () => {
  test.each([
    ['freezer-7', {}, 'cold'],
    ['cellar', { site: 'bay' }, 'cold'],
    ['cellar-2', {}, undefined],
    [null, { site: 'port-3' }, 'coast'],
    ['x1', { site: 'hill' }, 'both'],
    ['x1', undefined, undefined],
    [null, { site: 'hill' }, undefined],
  ])('of the device %s with the tags %j is %s', (device, tags, name) => {
    expect(groupOf(site, { device, tags })?.name).toBe(name);
  });

  test("has all its type's variables in order, and only its own types have it", () => {
    const [temperature, door] = site.variables;
    expect(site.groups[0].variables).toEqual([{ ...temperature, min: -40 }, door]);
    expect(configOfType(site, 'meter').groups.map(({ name }) => name)).toEqual(['cold', 'both']);
  });

  test('matches names as a shell does, and takes no other character for a pattern', () => {
    const text = (...units: string[]) =>
      fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const letters = ['a', 'b', '.', '😀'];
    fc.assert(
      fc.property(text(...letters, '*', '?'), text(...letters), (glob, name) => {
        const source = glob.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
        expect(globMatcher([glob])(name)).toBe(new RegExp(`^${source}$`, 'u').test(name));
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect(globMatcher(['(a|b)[1]/{c}\\^$+-*'])('(a|b)[1]/{c}\\^$+-\n')).toBe(true);
  });

  test('refuses a long name without trying every way to place its stars', () => {
    expect(globMatcher([`${'*a'.repeat(30)}*b`])('a'.repeat(256))).toBe(false);
  });
});

test.each([
  ['temp1 [degC]', 'degC', 'temp1 [degC]'],
  ['wind (m/s)', 'm/s', 'wind (m/s)'],
  ['flow (inlet)', 'L/min', 'flow (inlet) (L/min)'],
  ['mode', undefined, 'mode'],
])('%s in %s is headed %s', (name, unit, heading) => {
  expect(nameWithUnit({ name, unit })).toBe(heading);
});
