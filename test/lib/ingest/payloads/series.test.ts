import { decoderWith } from './support.js';

const decode = decoderWith({ payload: { gateways: [] } });
const from = (sender: string, sent) => decode(sent, `weir/plant/readings/north/${sender}`);
const devicesIn = (sender: string, ...tags: string[]) =>
  from(sender, tags.map((own) => `air,${own} temperature=20`).join('\n')).map(
    ({ device }) => device,
  );

describe('a series', () => {
  test.each([
    ['-', 'host=pi', 'pi'],
    ['-', 'sensor=s1', 's1'],
    ['pi', 'location=hall', 'pi'],
    ['-', 'location=hall', 'location=hall'],
    ['pi', 'host=pi,location=hall', 'pi/location=hall'],
    ['pi', 'location=hall,host=pi,floor=1', 'pi/floor=1/location=hall'],
    ['pi', 'location=hall,floor=1', 'pi/floor=1/location=hall'],
    ['pi', 'host=pi,sensor=s1', 'pi/sensor=s1'],
    ['a', 'device=a,unit=°C,quality=GOOD', 'a'],
    ['a', 'device=a,unit=AHU1', 'a/unit=AHU1'],
  ])('from %s with %s is the device %s', (sender, tags, device) => {
    expect(devicesIn(sender, tags)).toEqual([device]);
  });

  test('is told from its neighbours in a message by one tag, however long its tags are', () => {
    expect(devicesIn('pi', 'room=a', 'room=b')).toEqual(['pi/room=a', 'pi/room=b']);
    const long = `host=pi,image=${'x'.repeat(300)}`;
    expect(new Set(devicesIn('pi', `${long},n=1`, `${long},n=2`)).size).toBe(2);
  });

  test.each([
    [
      'air,host=pi temperature=21\nwater,host=pi Temperature=8',
      ['pi/measurement=air', 'pi/measurement=water'],
    ],
    ['air temperature=21\nwater temperature=8', ['pi/measurement=air', 'pi/measurement=water']],
    ['air,host=pi temperature=21,n=1\nsoil,host=pi humidity=8,n=2', ['pi', 'pi']],
    ['air,host=pi temperature=21\nair,host=pi temperature=22', ['pi', 'pi']],
    ['air,room=a temperature=21\nwater,room=b temperature=8', ['pi/room=a', 'pi/room=b']],
  ])('has its measurement in its name only if two report one variable: %j', (sent, devices) => {
    expect(from('pi', sent).map(({ device }) => device)).toEqual(devices);
  });

  test("stays one device where paths tell its measurements' variables apart", () => {
    const variables = { air: { path: 'air.temperature' }, water: { path: 'water.temperature' } };
    expect(decoderWith({ variables })('air temperature=21\nwater temperature=8')).toMatchObject([
      { device: 'd1', values: [21, null] },
      { device: 'd1', values: [null, 8] },
    ]);
  });

  test("is the same in Telegraf's JSON", () => {
    const tags = { host: 'pi', location: 'hall', unit: '°F' };
    expect(from('pi', { name: 'temperature', tags, fields: { value: 68 } })).toEqual([
      { device: 'pi/location=hall', time: null, values: [20, null] },
    ]);
  });

  test('keeps its other tags where a setting names the device', () => {
    const read = decoderWith({ payload: { device: 'host' } });
    expect(read('air,host=pi,location=hall temperature=20')).toMatchObject([
      { device: 'pi', tags: { location: 'hall' } },
    ]);
  });
});

test.each([
  ['temperature,device=a,unit=°F value=68', [20, null]],
  ['temperature,device=a,uom=degF value=68,humidity=40', [20, 40]],
  ['temperature,device=a value=68,unit="°F"', [20, null]],
  ['air,device=a,type=temperature,unit=°F value=68', [20, null]],
  ['air,device=a,unit=°F temperature=68', [20, null]],
  ['air,device=a,unit=°F temperature=68,humidity=40', [20, 40]],
  ['air,device=a,temperature_unit=°F temperature=68,humidity=40', [20, 40]],
])('%s is converted', (line, values) => {
  expect(from('a', line)).toEqual([{ device: 'a', time: null, values }]);
});

test('a unit that cannot be converted is refused', () => {
  expect(from('a', 'temperature,unit=bananas value=70')).toMatchObject([{ reason: 'bad-unit' }]);
});
