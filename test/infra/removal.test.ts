/** A deployment that removes a partition or a device type drops none of their queued readings. */
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { handler } from '../../functions/evacuate.js';
import { refusal } from '../../infra/local/calls.js';
import { listen } from '../../infra/local/listen.js';
import { evacuate } from '../../lib/client/evacuate.js';
import { redrive } from '../../lib/client/index.js';
import { queues } from '../../lib/names.js';
import { scratchFolder } from '../support/cli.js';
import { DEVICES, payloads, PLANT } from '../support/fleet.js';
import { operate } from '../support/operator.js';
import { startTestStack } from '../support/stack.js';
import { deployer } from '../support/template.js';

const deploy = deployer();

test("CloudFormation deletes a partition's rules and mappings, then empties its queues, and only then deletes them", () => {
  const stack = deploy({ partitions: [{ name: 'north', topic: 'tele/+' }] });
  const [{ Resources }] = [...stack.templates.values()].slice(1);
  const idsOf = (type) => Object.keys(Resources).filter((id) => Resources[id].Type.endsWith(type));
  const [evacuation] = idsOf('CustomResource');

  expect(stack.all('CloudFormation::CustomResource')).toMatchObject([
    { Queues: queues.ofPartition('plant', 'north'), QuietSeconds: '60' },
  ]);
  expect(Resources[evacuation].DependsOn).toEqual(
    expect.arrayContaining([...idsOf('::Queue'), ...idsOf('Alarm').filter((id) => /age/.test(id))]),
  );
  const users = [...idsOf('TopicRule'), ...idsOf('EventSourceMapping')];
  expect(users.filter((id) => Resources[id].DependsOn.includes(evacuation))).toHaveLength(2 + 3);
});

test.each([
  ['Create', {}, { Status: 'SUCCESS', PhysicalResourceId: 'Evacuation' }],
  ['Update', { PhysicalResourceId: 'same' }, { Status: 'SUCCESS', PhysicalResourceId: 'same' }],
  // Outside its layer the function has no configuration.
  ['Delete', { PhysicalResourceId: 'same' }, { Status: 'FAILED', Reason: expect.any(String) }],
])(
  'CloudFormation gets an answer to %s from a function that cannot open its stack',
  async (RequestType, fields, expected) => {
    const server = createServer();
    const ids = { StackId: 'stack', RequestId: 'request', LogicalResourceId: 'Evacuation' };
    const ResponseURL = `http://${await listen(server, 0)}`;
    const handled = handler(
      { RequestType, ResponseURL, ...ids, ...fields, ResourceProperties: {} },
      {},
    );
    const [request, response] = await once(server, 'request');
    const answer = await json(request);
    response.end();
    await handled;
    server.close().closeAllConnections();

    expect([request.method, request.headers['content-type']]).toEqual(['PUT', undefined]);
    expect(answer).toMatchObject({ ...ids, ...expected });
  },
);

describe('readings that wait in every queue of a partition and of a device type', () => {
  const { variables, gate } = PLANT;
  const plant = (partition) => ({ ...PLANT, partitions: [partition] });
  const withBoilers = (config) => ({
    ...config,
    deviceTypes: { boiler: { partitions: ['cellar'], variables, gate } },
  });
  const [dataDir, copies] = [scratchFolder(), scratchFolder()];
  const waitingIn = async (local) =>
    Object.fromEntries(
      (await local.depths()).flatMap(({ name, ready }) => (ready > 0 ? [[name, ready]] : [])),
    );

  async function running(config, work, folder = dataDir) {
    const local = await startTestStack({ config, dataDir: folder, stepwise: true });
    try {
      await work(local, await operate(local));
    } finally {
      await local.stop();
    }
  }

  // After its warm-up, each type has ten minutes of readings in each of its three queues.
  beforeAll(() =>
    running(withBoilers(plant('north')), async (local) => {
      async function send(from, to, hops) {
        for (const partition of ['north', 'cellar']) {
          for (const device of DEVICES)
            await local.publishReadings(device, payloads(device, from, to), partition);
          for (const queue of queues.ofPartition('plant', partition).slice(0, hops))
            await local.step(queue);
        }
      }
      await send(0, 50, 0);
      await local.drain();
      await send(50, 60, 2);
      await send(60, 70, 1);
      await send(70, 80, 0);
      expect(Object.keys(await waitingIn(local))).toHaveLength(6);
    }),
  );

  test('are all kept when their type is renamed and its partition is not', async () => {
    const copy = join(copies, 'renamed');
    cpSync(dataDir, copy, { recursive: true });
    const original = withBoilers(plant('north'));
    const heater = { ...original.deviceTypes.boiler, gate: { warmup: DEVICES.length * 10 } };
    const renamed = { ...original, deviceTypes: { heater } };
    await running(
      renamed,
      async (local, { stored }) => {
        await local.drain();
        // What was in the inbox belongs to the type that has the partition now.
        expect(await stored({ type: 'heater' })).toHaveLength(DEVICES.length * 10);
      },
      copy,
    );
    await running(
      original,
      async (local, { stack, stored }) => {
        await redrive(stack);
        await local.drain();
        expect(await stored({ type: 'boiler' })).toHaveLength(DEVICES.length * 70);
      },
      copy,
    );
  });

  test('stay where they are if they cannot be moved', async () => {
    const refusing = async (call, next) =>
      call.action === 'ReceiveMessage'
        ? refusal('sqs', 'AccessDenied', 'Not allowed', 403)
        : next(call);
    await expect(
      startTestStack({ config: plant('attic'), dataDir, interceptors: [refusing] }),
    ).rejects.toThrow('could not be moved, and are kept. Not allowed');
  });

  test("are stored once the partition is removed, and the type's unjudged ones become dead letters", () =>
    running(plant('attic'), async (local, { stored }) => {
      expect((await local.depths()).filter(({ name }) => /north|cellar/.test(name))).toEqual([]);
      await local.drain();
      expect(await stored()).toHaveLength(DEVICES.length * 80);
      expect(await waitingIn(local)).toEqual({ 'weir-plant-dead-letters': DEVICES.length + 1 });
    }));

  test('are all stored once both are added again, and the dead letters are redriven', () =>
    running(withBoilers(plant('north')), async (local, { stack, stored }) => {
      expect(await redrive(stack)).toEqual({ moved: DEVICES.length + 1, left: 0 });
      await local.drain();
      for (const type of ['readings', 'boiler'])
        expect(await stored({ type })).toHaveLength(DEVICES.length * 80);
    }));

  test('are left alone when the whole stack is deleted, and are waited for while they are hidden', () =>
    running(plant('north'), async (local, { stack }) => {
      const [names, gone] = ['north', 'gone'].map((own) => queues.ofPartition('plant', own));
      await local.publishReadings('cool-1', payloads('cool-1', 80, 81));
      await evacuate(stack, [...names, ...gone], { quietSeconds: 0, hasTime: () => true });
      expect(await waitingIn(local)).toEqual({ [names[0]]: 1 });

      const QueueUrl = stack.queues.url(names[0]);
      await stack.queues.client.send(new ReceiveMessageCommand({ QueueUrl }));
      const weir = { ...stack.config.weir, deviceTypes: [] };
      const without = { ...stack, config: { ...stack.config, weir } };
      const isFirstRound = () => !local.calls.some(({ action }) => action === 'GetQueueAttributes');
      local.calls.length = 0;
      await expect(
        evacuate(without, [names[0]], { quietSeconds: 0, hasTime: isFirstRound }),
      ).rejects.toThrow(`The time was up before ${names[0]} was empty.`);
    }));
});
