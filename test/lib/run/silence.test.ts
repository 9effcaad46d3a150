import { devices, mute } from '../../../lib/client/index.js';
import { range, take } from '../../../lib/collections.js';
import { wordsOf } from '../../../lib/formats/incident-message.js';
import { HOUR, MINUTE } from '../../../lib/time.js';
import { DEVICES, payloadAt, PLANT, START } from '../../support/fleet.js';
import { clock, site } from './site.js';

const { jest } = import.meta;

/** A device is silent after 10 minutes. */
async function watched() {
  const own = await site({ ...PLANT, health: { silentMinutes: 10 } });
  const send = (device: string, receivedAt = clock.now) =>
    own.publish(device, payloadAt(device, (receivedAt - START) / MINUTE), { receivedAt });

  /** Each minute, the devices send, and the exchange and the functions run. */
  async function pass(minutes: number, names: string[] = [], kinds = ['inbox', 'shards', 'store']) {
    const work = async () => {
      for (const kind of kinds) while ((await own.deliver(kind)).length > 0);
    };
    for (let minute = 0; minute < minutes; minute++) {
      clock.now += MINUTE;
      for (const device of names) await send(device);
      await work();
      await own.exchange();
      await work();
    }
  }
  const recorded = async () =>
    (await own.incidents()).map(
      ({ device, closedAt }) => `${device} ${closedAt ? 'closed' : 'open'}`,
    );
  return Object.assign(own, { send, pass, recorded });
}

test('a shard is woken only when one of its devices is due', async () => {
  const { aws, pass, recorded } = await watched();
  await pass(
    1,
    range(300).map((i) => `cool-${i}`),
  );
  const around = jest.spyOn(aws, 'around');
  const woken = () => around.mock.calls.filter(([, name]) => /^send .*shards/.test(name)).length;
  await pass(9);
  expect(woken()).toBe(0);
  await pass(1);
  expect(woken()).toBeGreaterThan(0);
  expect(await recorded()).toHaveLength(300);
});

test('devices that go within minutes of each other make one notification, and one on their return', async () => {
  const { pass, told } = await watched();
  await pass(2, DEVICES);
  await pass(2, DEVICES.slice(2));
  await pass(30);
  await pass(1, DEVICES.slice(2));
  await pass(10, DEVICES);
  expect(told.map(({ id, devices }) => [id.split('-')[1], devices])).toEqual([
    ['opened', 4],
    ['closed', 4],
  ]);
  expect(wordsOf('plant', told[0])).toMatch(
    /^Open: 4 devices \(silent\)\n\ncool-\d: cool-\d has sent nothing .*\.\nIt began at 2026-01-05 01:02 UTC\./,
  );
});

test.each([
  ['the sort', ['shards', 'store']],
  ['the gate', ['inbox', 'store']],
])('while %s has stopped, only the device that really went is found silent', async (_, running) => {
  const { pass, recorded } = await watched();
  await pass(2, DEVICES);
  await pass(30, DEVICES.slice(1), running);
  expect(await recorded()).toEqual([]);
  await pass(1, DEVICES.slice(1));
  expect(await recorded()).toEqual(['cool-1 open']);
});

test('a sort that is half an hour behind makes no device silent before it has got that far', async () => {
  const { pass, waiting, deliver, recorded } = await watched();
  await pass(2, DEVICES);
  await pass(30, DEVICES.slice(1), ['shards', 'store']);
  for (const minute of range(20)) {
    await deliver('inbox', waiting('inbox').slice(0, 3));
    await pass(1, DEVICES.slice(1), ['shards', 'store']);
    expect(await recorded()).toEqual(minute < 9 ? [] : ['cool-1 open']);
  }
});

test('after an outage of Weir itself, devices have time to be heard again', async () => {
  const { pass, recorded } = await watched();
  await pass(2, DEVICES);
  clock.now += 5 * HOUR;
  await pass(5);
  await pass(5, DEVICES.slice(1));
  expect(await recorded()).toEqual([]);
  await pass(1, DEVICES.slice(1));
  expect(await recorded()).toEqual(['cool-1 open']);
});

test('a reading that was received just before its silence was found closes it, and the device is still watched', async () => {
  const { stack, pass, send, recorded } = await watched();
  await pass(1, ['cool-1']);
  await pass(10);
  await send('cool-1', clock.now - 1);
  await pass(2);
  expect(await recorded()).toEqual(['cool-1 closed']);
  await pass(10);
  expect((await recorded()).sort()).toEqual(['cool-1 closed', 'cool-1 open']);
  expect(await take(devices(stack))).toMatchObject([{ device: 'cool-1' }]);
});

test('a notification that fails is sent again under its id, whatever has happened since', async () => {
  const own = await watched();
  await own.pass(1, DEVICES);
  await own.pass(4, DEVICES.slice(2));
  await own.pass(8);
  const tell = jest.spyOn(own, 'tell').mockRejectedValueOnce(new Error('down'));
  await expect(own.pass(1)).rejects.toThrow('down');
  await own.pass(10);
  expect(own.told.map((bulletin) => bulletin.devices)).toEqual([2, 2]);
  expect(own.told[0]).toEqual(tell.mock.calls[0][0]);
});

test('an incident that opens and closes under a mute is recorded, and never told', async () => {
  const { stack, pass, told, recorded } = await watched();
  await pass(1, ['cool-1']);
  await mute(stack, { device: 'cool-1', until: clock.now + HOUR });
  await pass(20);
  await pass(60, ['cool-1']);
  expect([await recorded(), told]).toEqual([['cool-1 closed'], []]);
});
