import { LAMBDA, SQS } from '../../../lib/aws/service-limits.js';
import { range } from '../../../lib/collections.js';
import { parseConfig } from '../../../lib/config/config.js';
import { messageJson } from '../../../lib/formats/encodings.js';
import { summariseStage } from '../../../lib/run/summaries/summarise.js';
import { PLANT, START } from '../../support/fleet.js';

const EMPTY = { revision: 0, outbox: [], fingerprints: [], newest: 0, archivedUntil: -1 };
const every = (subscriber: string, count: number) =>
  range(count).map((i) => ({
    subscriber,
    id: `s${i}`,
    entity: '*',
    windowSize: 1,
    ranking: 'none',
  }));
const levels = (count: number) =>
  range(count).map((i) => ({ subject: `tank-${i}`, property: 'level', value: i }));
const publication = (facts: object[], id = 'p') => ({
  ...{ v: 1, kind: 'facts', id, topic: 'weir/plant/facts/bms', receivedAt: START },
  payload: Buffer.from(JSON.stringify(facts)).toString('base64'),
});

/** The summarise stage on windows in memory. Its time is counted in writes. */
function summariser(subscriptions: object[]) {
  const queued = [];
  const services = {
    queues: {
      send: async (messages) => (queued.push(...messages), new Map()),
      sendAll: async (messages) => void queued.push(...messages),
    },
    registry: { revisions: async () => new Map(), putAliases: async () => {} },
  };
  const records = new Map();
  let writesLeft = 0;
  const stage = summariseStage({
    ...services,
    config: parseConfig({ ...PLANT, summaries: { subscriptions } }),
    windows: {
      read: async (key) => records.get(key) ?? EMPTY,
      notArchived: async (_key, _record, fingerprints) => new Set(fingerprints),
      async write(key, before, { state, outbox, counted }) {
        writesLeft--;
        const fingerprints = [...before.fingerprints, ...counted.map((c) => c.fingerprint)];
        return records.set(key, { ...before, state, outbox, fingerprints }).get(key);
      },
    },
  });
  const notifications = [];

  async function invoke(bodies: object[], writes = Infinity) {
    writesLeft = writes;
    const invocation = { hasTime: () => writesLeft > 0, count() {}, warn() {}, postpone() {} };
    const messages = bodies.map((body) => ({ body: messageJson(body) }));
    const done = await stage(messages as never, invocation);
    const sent = queued.splice(0).map(({ body }) => body);
    notifications.push(...sent.flatMap(({ notification }) => notification ?? []));
    return { done: done.length, passedOn: sent.filter(({ kind }) => kind === 'overflow') };
  }

  /** Works off messages and all that they lead to. None may be handed back. */
  async function finish(waiting: object[], writes = Infinity) {
    for (const body of waiting) {
      const { done, passedOn } = await invoke([body], writes);
      expect(done).toBe(1);
      waiting.push(...passedOn);
    }
  }
  return { services, notifications, invoke, finish };
}

test('a hundred subscriptions to everything hold up no other subscriber', async () => {
  const quiet = { subscriber: 'quiet', entity: 'tank-199', windowSize: 1 };
  const { notifications, invoke, finish } = summariser([
    ...[...every('greedy', 100), ...every('modest', 1), quiet],
  ]);
  const to = (name: string) => notifications.filter(({ subscriber }) => subscriber === name);

  const { done, passedOn } = await invoke([publication(levels(200))]);
  expect(done).toBe(1);
  expect(notifications.slice(0, 3)).toContain(to('quiet')[0]);
  expect(to('modest')).toHaveLength(200);
  expect(to('greedy').length).toBeLessThan(256);

  await finish(passedOn);
  expect(new Set(to('greedy').map((n) => `${n.subscription} ${n.entity}`)).size).toBe(20_000);
  expect(notifications).toHaveLength(20_201);
});

test('short invocations and repeated messages count each fact once', async () => {
  const { notifications, finish } = summariser(every('greedy', 10));
  await finish([publication(levels(12)), publication(levels(12))], 20);
  expect(notifications).toHaveLength(120);
  expect(new Set(notifications.map((n) => `${n.subscription} ${n.entity}`)).size).toBe(120);
});

test('work that never gets time is handed back before Lambda would see a loop', async () => {
  const { invoke } = summariser(every('greedy', 10));
  let body = publication(levels(30));
  let invocations = 1;
  for (; invocations <= LAMBDA.recursionDepth; invocations++) {
    const { done, passedOn } = await invoke([body], 0);
    if (done === 0) break;
    [body] = passedOn;
  }
  expect(invocations).toBe(9);
  expect(body).toMatchObject({ subscriptions: ['s0'], entities: [expect.any(String)] });
});

test('more events about one entity than a message holds are passed on in several', async () => {
  const { notifications, invoke, finish } = summariser(every('reader', 2));
  const page = (i: number) => ({ subject: 'book', property: `p${i}`, value: 'x'.repeat(4000) });
  const batch = range(12).map((p) => publication(range(25).map(page), `p${p}`));
  const { passedOn } = await invoke(batch, 0);
  for (const body of passedOn) expect(messageJson(body).length).toBeLessThan(SQS.messageBytes);
  await finish(passedOn);
  expect(notifications).toHaveLength(600);
});

test('a message whose overflow cannot be sent is handed back', async () => {
  const { services, invoke } = summariser(every('greedy', 10));
  services.queues.send = async (messages) => new Map(messages.map((m) => [m, 'refused']));
  expect((await invoke([publication(levels(30))])).done).toBe(0);
});

test('* counts no fact that only names an entity, though another subscription does', async () => {
  const named = { subscriber: 'named', entity: '<urn:site>', windowSize: 1 };
  const { notifications, invoke, finish } = summariser([...every('all', 1), named]);
  const facts = [
    { subject: 'urn:site', property: 'size', value: 3 },
    { subject: 'tank-1', property: 'at', value: { '@id': 'urn:site' } },
  ];
  await finish((await invoke([publication(facts)], 0)).passedOn);
  expect(notifications.map((n) => `${n.subscriber} ${n.entity}`).sort()).toEqual([
    ...['all tank-1', 'all urn:site', 'named urn:site', 'named urn:site'],
  ]);
});
