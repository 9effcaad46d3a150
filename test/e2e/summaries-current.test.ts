import { subscribe } from '../../lib/client/subscriptions.js';
import { range } from '../../lib/collections.js';
import { parseConfig } from '../../lib/config/config.js';
import { declaredStarter, removedForgetter } from '../../lib/run/summaries/start-declared.js';
import { iso } from '../../lib/time.js';
import { weir } from '../support/cli.js';
import { valuesOf } from '../support/facts.js';
import { refused } from '../support/faults.js';
import { payloadAt, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';
import { useSubscribers } from '../support/subscribers.js';

const declared = { subscriber: 'declared', entity: 'cool-2', fromCurrent: true, windowSize: 1000 };
const local = useStack({
  config: {
    ...PLANT,
    payload: { device: 'name', gateways: ['gateway'] },
    summaries: { subscriptions: [{ ...declared, maxWait: 900 }] },
  },
});
const { ask, deliveries, distinct } = useSubscribers(local);

let operator: Operator;
beforeAll(async () => {
  operator = await operate(local);
  // The schedule finds the configuration's subscription here, when the devices have no values.
  await local.drain();
  await warmUp(local);
});

const last = payloadAt('cool-1', 49);
const first = (subscriber: string) => until(() => deliveries(subscriber)[0]);

test("over MQTT, a quiet device's last good values come at once, under their own times", async () => {
  const next = payloadAt('cool-1', 50);
  await local.publishReadings('cool-1', { ...next, temperature: 999 });
  await local.drain();
  await ask('plain', { entity: 'cool-1', windowSize: 1 });
  await ask('panel', { entity: 'cool-1', fromCurrent: true, maxWait: 900 });

  const { facts } = await first('panel');
  expect(facts.toSorted((a, b) => a.time.localeCompare(b.time))).toMatchObject([
    { property: 'temperature', value: last.temperature, unit: '°C', time: iso(last.time) },
    { property: 'humidity', value: next.humidity, time: iso(next.time) },
  ]);
  expect(deliveries('plain')).toEqual([]);
});

test('keywords start each device that they match, once, though a message is repeated', async () => {
  const pumps = range(110).map((i) => ({ ...last, name: `pump ${i}` }));
  await local.publishReadings('gateway', pumps);
  await local.drain();

  let failures = 0;
  await local.intercepting(
    async (call, next) => {
      const reply = await next(call);
      const isSend = call.caller.name === 'summarise' && call.action === 'SendMessageBatch';
      return isSend && failures++ === 0 ? refused(call) : reply;
    },
    async () => {
      const terms = { entity: 'pump', fromCurrent: true, maxWait: 900 };
      await subscribe(operator.stack, { ...terms, subscriber: 'ops' });
      await local.drain();
    },
  );
  await until(() => distinct('ops').length >= pumps.length);
  expect(
    distinct('ops')
      .map((n) => `${n.entity}: ${n.events}`)
      .sort(),
  ).toEqual(pumps.map(({ name }) => `${name}: 2`).sort());
});

test('weir subscribe --from-current shows a quiet device', async () => {
  const args = ['subscribe', 'warm-1', '--from-current', '--count', '1', '--json'];
  const { stdout } = await weir([...args, '--stack', local.stackName], { env: local.env });
  const { temperature, humidity } = payloadAt('warm-1', 49);
  expect(valuesOf(JSON.parse(stdout).facts)).toEqual({ temperature, humidity });
});

describe("the configuration's subscription", () => {
  const starts = () =>
    local.calls.filter(
      ({ action, input }) =>
        action === 'SendMessageBatch' && /start.*declared/.test(JSON.stringify(input)),
    );
  async function deploy(...terms: object[]) {
    const subscriptions = terms.map((own) => ({ ...declared, ...own }));
    const config = parseConfig({ ...PLANT, summaries: { subscriptions } });
    const warn = (_: string, error: unknown) => expect(error).toBeUndefined();
    await removedForgetter({ ...operator.stack, config })({ warn } as never);
    await declaredStarter({ ...operator.stack, config })();
    await local.drain();
  }

  test('is started once, and again when a deployment changes it', async () => {
    await deploy({ maxWait: 900 });
    expect(starts()).toHaveLength(1);

    await deploy({ maxWait: 899 });
    expect(starts()).toHaveLength(2);
  });

  test('is started again when it is removed and then added back', async () => {
    await deploy();
    await deploy({ maxWait: 899 });
    expect(starts()).toHaveLength(3);
  });
});
