/** The stack gives a replay's verdicts, however its messages are shuffled within the settle time. */
import { chunks, range } from '../../../lib/collections.js';
import { seededRandom } from '../../../lib/maths/random.js';
import { shardMessage } from '../../../lib/store/shards/packing.js';
import { MINUTE, SECOND } from '../../../lib/time.js';
import { generateCase } from '../../support/cases/index.js';
import { payloadAt, payloads, PLANT } from '../../support/fleet.js';
import { payloadOf, shuffled, verdictsOfReplay, verdictsOfStack } from '../../support/verdicts.js';
import { clock, site } from './site.js';

const SETTLE = 20;

test.each([
  ['lasting-offset', 1],
  ['loose-wire', 2],
  ['stuck-in-range', 3],
  ['energy-counters', 4],
])('%s, with the seed %i', async (name, seed) => {
  const { variables, rows } = generateCase(name, seed);
  const sent = rows.map(({ reading }) => reading);
  const random = seededRandom(seed);
  const input = { name: 'plant', partitions: 2, variables, gate: { settleSeconds: SETTLE } };
  const { stack, publish, deliver, waiting, drain, seal, warnings } = await site(input, []);

  for (const some of chunks(sent, Math.ceil(sent.length / 25))) {
    clock.now = some.at(-1).time;
    for (const own of some)
      await publish(own.device, payloadOf(stack.config, own), { receivedAt: own.time });
    // Five pollers each have a share of every device's messages, and finish seconds apart.
    for (const batch of chunks(shuffled(waiting('inbox'), random), Math.ceil(some.length / 5))) {
      await deliver('inbox', batch);
      await deliver('shards');
      clock.now += Math.floor((random() * SETTLE * SECOND) / 5);
    }
    await drain();
    if (random() < 0.2) await seal();
  }
  const expected = verdictsOfReplay(stack.config, sent);
  expect(await verdictsOfStack(stack)).toEqual(expected);
  expect(expected.bad.length + expected.incidents.length).toBeGreaterThan(0);
  expect(warnings).toEqual([]);
});

describe('a sensor jumps from 20 to 50, and the message with the jump is overtaken', () => {
  async function overtaken(seconds: number) {
    const variables = { ...PLANT.variables, temperature: { strict: true } };
    const own = await site({ ...PLANT, variables, gate: { settleSeconds: SETTLE } });
    const jumped = (from: number, to: number) =>
      payloads('cool-1', from, to).map((one) => ({ ...one, temperature: one.temperature + 30 }));
    clock.now = payloadAt('cool-1', 600).time;
    await own.publish('cool-1', payloads('cool-1', 0, 300));
    await own.drain();
    await own.publish('cool-1', jumped(320, 600)).then(own.work);
    clock.now += seconds * SECOND;
    await own.publish('cool-1', jumped(300, 320)).then(own.work);
    await own.drain();
    return verdictsOfStack(own.stack);
  }

  test('the fault is found whole', async () => {
    const { bad, incidents } = await overtaken(SETTLE - 1);
    expect(bad).toHaveLength(300);
    expect(incidents).toEqual([expect.stringContaining('cool-1 temperature shifted')]);
  });
});

test('a reading waits for the settle time and no longer, though nothing else arrives', async () => {
  const { publish, work, stored } = await site({ ...PLANT, gate: { settleSeconds: SETTLE } });
  await publish('cool-1', payloadAt('cool-1', 60));
  const counts = [];
  for (const seconds of [0, SETTLE - 1, 1]) {
    clock.now += seconds * SECOND;
    await work();
    counts.push((await stored()).length);
  }
  expect(counts).toEqual([0, 0, 1]);
});

test.each([10, 19, 25])(
  '%i small parcels are judged in one step, though they take several batches',
  async (count) => {
    const { publish, deliver, waiting } = await site();
    for (const payload of payloads('cool-1', 60, 60 + count)) {
      await publish('cool-1', payload);
      await deliver('inbox');
    }
    const sent = [];
    while (waiting('shards').length > 0) {
      await deliver('shards');
      sent.push(waiting('store').length > 0);
    }
    expect(sent.indexOf(true)).toBe(sent.length - 1);
    expect(sent).toHaveLength(Math.floor((count - 1) / 9) + 1);
  },
);

test('shards that split keep each device with its past, and each message that was queued', async () => {
  const fleet = range(40).map((i) => `cool-${i}`);
  const { stack, publish, deliver, drain, stored, outcome } = await site({
    ...PLANT,
    gate: { settleSeconds: SETTLE },
    deployment: { shards: 1 },
  });
  const send = async (from: number, to: number, fields = {}) => {
    clock.now = payloadAt('cool-1', to).time;
    for (const device of fleet)
      await publish(
        device,
        payloads(device, from, to).map((own) => ({ ...own, ...fields })),
      );
    await deliver('inbox');
  };
  await send(0, 100).then(drain);
  await send(100, 110).then(() => deliver('shards'));
  await send(110, 111, { temperature: 26 });
  stack.config.weir.deployment.shards = 8;
  clock.now += MINUTE;
  await send(111, 120);

  expect(await outcome()).toMatchObject({ stored: 40 * 120, counted: 40 * 120 });
  expect(await stack.shards.list()).toHaveLength(8);
  // Only a device's own past makes that value a spike.
  const marked = (await stored()).filter(({ marks }) => marks?.[0].reason === 'spike');
  expect(marked.map(({ device }) => device).sort()).toEqual(fleet.toSorted());
});

test('a shard that has split passes on a damaged parcel with the others, and then a tick', async () => {
  const { stack, publish, deliver, waiting, outcome } = await site(PLANT);
  for (const n of range(2))
    await publish('cool-1', payloads('cool-1', n, n + 1)).then(() => deliver('inbox'));
  const [first] = waiting('shards');
  first.body = first.body.replace(/"data":"[^"]+"/, '"data":"AAAA"');
  await stack.queues.sendAll([shardMessage(stack.config, { shard: 's', sortedUntil: clock.now })]);
  stack.config.weir.deployment.shards = 2;
  await stack.devices.change(['cool-1'], (fleet) => {
    fleet.device('cool-1').lastSeen = clock.now;
    fleet.expect('cool-1', clock.now);
  });

  expect(await deliver('shards')).toHaveLength(3);
  const passedOn = waiting('shards').map(({ body }) => JSON.parse(body));
  expect(passedOn.map(({ parcel }) => (parcel ? 'parcel' : 'tick'))).toEqual([
    'parcel',
    'parcel',
    'tick',
  ]);
  expect(await outcome()).toMatchObject({ stored: 1 });
  expect(waiting('dead-letters')).toHaveLength(1);
});

test("a backlog for a shard that splits is passed on in a few messages, and its parts' checkpoints are left alone", async () => {
  const fleet = range(40).map((i) => `cool-${i}`);
  const { stack, publish, deliver, drain, waiting, outcome } = await site({
    ...PLANT,
    deployment: { shards: 1 },
  });
  for (const n of range(30)) {
    clock.now = payloadAt('cool-1', n).time;
    for (const device of fleet) await publish(device, payloads(device, n, n + 1));
    await deliver('inbox');
  }
  stack.config.weir.deployment.shards = 4;
  for (const batch of chunks(waiting('shards'), 10)) await deliver('shards', batch);

  expect((await stack.shards.list('s')).map(({ revision }) => revision)).toEqual([1, 1, 1, 1]);
  expect(waiting('shards')).toHaveLength(3 * 4);

  // Its last batch was full, so more may be queued, and a newer reading must go the same way.
  await publish('cool-1', payloads('cool-1', 30, 31));
  await deliver('inbox');
  expect(waiting('shards').at(-1).group).toBe('s');
  await drain();
  expect(await outcome()).toMatchObject({ stored: 40 * 30 + 1, counted: 40 * 30 + 1 });
  expect(await stack.shards.list()).toHaveLength(4);
});
