import { IOT } from '../../../lib/aws/service-limits.js';
import { range } from '../../../lib/collections.js';
import { parseConfig } from '../../../lib/config/config.js';
import { feedPublications } from '../../../lib/run/feed/publications.js';
import { topicMaker } from '../../../lib/config/feed-topic.js';
import { seededRandom } from '../../../lib/maths/random.js';
import { feedOutlet } from '../../../lib/run/feed/outlet.js';
import { storeMessages } from '../../../lib/store/store-messages.js';
import { PLANT, START } from '../../support/fleet.js';

const withFeed = (topic?: string) => parseConfig({ ...PLANT, feed: { topic } });
const reading = (fields: object) => ({
  ...{ key: 'k', partition: 'north', device: 'cool-1', time: START, receivedAt: START, index: 0 },
  ...{ score: 1, flag: null, ...fields },
});

test.each([
  ['hall/2', 'hall%2F2'],
  ['+#', '%2B%23'],
  ['100%2F', '100%252F'],
  ['Küche 1', 'Küche 1'],
  ['a\0\uffff', 'a%00%EF%BF%BF'],
  ['-', '%2D'],
  [null, '-'],
])('the name %j is the level %s', (name, level) => {
  expect(topicMaker('clean/{device}')(() => name)).toBe(`clean/${level}`);
});

test('any names give a legal topic, and different names different topics', () => {
  const random = seededRandom(3);
  const alphabet = ['a', '/', '+', '#', '%', '$', 'é', '😀', '\ud800', '\n'];
  const pick = () => alphabet[Math.floor(random() * alphabet.length)];
  const make = topicMaker('clean/{a}/{b}/x/{c}/{d}/{e}/{device}');
  for (const length of range(256)) {
    const name = range(length).map(pick).join('');
    const topic = make(() => name);
    expect(Buffer.byteLength(topic)).toBeLessThanOrEqual(IOT.topicBytes);
    expect(topic).toMatch(/^clean(\/[^/+#\p{Cc}\p{Cs}]+){7}$/u);
    expect(() => decodeURIComponent(topic)).not.toThrow();
    expect(make(() => `${name}b`)).not.toBe(topic);
  }
});

test.each([
  ['{device}/clean', 'start with a fixed level'],
  ['clean/+', 'each level must be'],
  ['clean/*', 'each level must be'],
  ['$aws/rules/x/{device}', 'each level must be'],
  ['clean/plug-{device}', 'each level must be'],
  ['clean//{device}', 'no empty level'],
  ['a/b/c/d/e/f/g/h/{device}', 'at most 7 slashes'],
  [`${'é'.repeat(120)}/{device}`, 'fit in 256 bytes'],
])('the template %s is refused', (topic, problem) => {
  expect(() => withFeed(topic)).toThrow(new RegExp(`feed.topic: .*${problem}`));
});

test('with {variable}, each value that was sent has its own message', () => {
  const marks = [{ variable: 'temperature', quality: 'suspect', reason: 'spike', withheld: false }];
  const config = withFeed('clean/{constructor}/{variable}');
  const [only, ...others] = feedPublications(config.weir, 'readings', [
    reading({ values: { temperature: 31, humidity: null }, marks }),
  ]);
  expect([only.topic, others]).toEqual(['clean/-/temperature', []]);
  expect(JSON.parse(only.payload)).toMatchObject({
    ...{ variable: 'temperature', value: 31, unit: '°C', quality: 'suspect', reason: 'spike' },
  });
});

test('a reading too large for one publication is shared out over several', () => {
  const names = range(128).map((i) => `v${i}`);
  const wide = reading({ values: Object.fromEntries(names.map((n) => [n, '\x01'.repeat(256)])) });
  const payloads = feedPublications(withFeed().weir, 'removed', [wide]).map(
    ({ payload }) => payload,
  );
  for (const payload of payloads) expect(payload.length).toBeLessThan(IOT.payloadBytes);
  expect(payloads.flatMap((payload) => Object.keys(JSON.parse(payload).values))).toEqual(names);
});

test("a topic's newest reading is published last, and none after the deadline", async () => {
  const published: number[] = [];
  const outlet = feedOutlet(withFeed(), {
    async publish(_topic, payload) {
      const { temperature } = JSON.parse(payload as string).values;
      if (temperature < 2) await new Promise(setImmediate);
      published.push(temperature);
    },
  });
  const from = { type: 'readings', partition: 'north' };
  const readings = [2, 0, 1].map((i) => reading({ time: START + i, values: { temperature: i } }));
  await outlet(from, readings, { hasTime: () => true });
  await expect(outlet(from, readings, { hasTime: () => false })).rejects.toThrow('no time');
  expect(published).toEqual([0, 1, 2]);
});

test('messages are finished in order, so those that run out of time repeat almost nothing', async () => {
  let published = 0;
  const outlet = feedOutlet(withFeed('clean/{device}/{variable}'), {
    publish: () => new Promise(setImmediate).then(() => void published++),
  });
  const values = { temperature: 1, humidity: 2 };
  const readings = range(125).map((i) => reading({ time: START + i, device: `d${i % 9}`, values }));
  const deadline = { hasTime: () => published < 1100 };
  const from = { type: 'readings', partition: 'north' };
  const outcomes = await Promise.allSettled(range(8).map(() => outlet(from, readings, deadline)));
  expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual(range(8).map((i) => i < 4));
  expect(published).toBeLessThan(5 * 250);
});

test.each([
  [undefined, 4],
  ['clean/{variable}', 8],
])('with the topic %s, 1,000 rows make %i messages for the store', (topic, count) => {
  const items = range(1000).map(() => ({ partition: 'north', row: reading({ values: {} }) }));
  expect(storeMessages(withFeed(topic), items)).toHaveLength(count);
});
