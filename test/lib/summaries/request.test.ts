import fc from 'fast-check';
import { parseSummaries } from '../../support/summaries-config.js';
import { parseSubscription, readRequest } from '../../../lib/summaries/request.js';
import {
  newSubscriber,
  withoutSubscription,
  withSubscription,
} from '../../../lib/summaries/subscriber.js';
import { NOON } from '../../support/facts.js';

const read = (body: unknown, subscriber = 'me') =>
  readRequest(
    subscriber,
    Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
    NOON,
  );

describe('a request over MQTT', () => {
  test("may be spelt as the paper's is", () => {
    const body = { entity: '<Rice_University>', k: 5, windowSize: 10, ranking: 'Diversity' };
    expect(read({ ...body, expiresIn: 60 })).toMatchObject({
      subscription: {
        ...body,
        ranking: 'diversity',
        destination: 'mqtt',
        expiresAt: NOON + 60_000,
      },
    });
  });

  test('ends a subscription by the entity that it was made with', () => {
    const { subscription } = read({ entity: 'rice university' }) as never;
    expect(read({ action: 'unsubscribe', entity: 'rice university' })).toMatchObject({
      id: subscription['id'],
    });
  });

  test.each([
    ['???', 'must be JSON'],
    ['', 'must be JSON'],
    ['[]', 'must be an object'],
    [
      { k: 0, windowSize: 1e9 },
      'entity: is required; k: must be at least 1; windowSize: must be at most 100000',
    ],
    [{ entity: 'x', k: 1001 }, 'k: must be at most 1000'],
    [{ entity: 'x', maxWait: 901 }, 'maxWait: must be at most 900'],
    [{ entity: 'x', ranking: 'best' }, 'ranking: must be one of diversity, recency, none'],
    [{ entity: 'x', window: 5 }, 'window: is not a known setting'],
    [{ entity: '<>' }, 'entity: must not be empty'],
    [{ entity: 'x'.repeat(3000) }, 'must fit in 2048 bytes'],
    [{ entity: 'x'.repeat(9000) }, 'at most 8192 bytes'],
    [{ entity: 'x', id: '../other' }, 'id: must be a letter or digit'],
    [{ entity: 'x', id: '_reply' }, 'id: must be a letter or digit'],
    [{ entity: 'x', subscriber: 'other' }, 'subscriber: is the last level of the topic'],
    [{ entity: 'x', destination: 'jobs' }, "always the subscriber's topic"],
    [{ entity: 'x', expiresIn: 5, expiresAt: '2030-01-01T00:00:00Z' }, 'not both'],
    [{ action: 'unsubscribe' }, 'id: give this or entity'],
  ])('is refused with a reason: %#', (body, reason) => {
    expect(read(body)).toMatchObject({ action: 'refuse', error: expect.stringContaining(reason) });
  });

  test('never throws, and any id that it is given is one plain topic level', () => {
    const body = fc.oneof(fc.jsonValue(), fc.record({ entity: fc.string({ unit: 'binary' }) }));
    fc.assert(
      fc.property(body, (json) => {
        const request = read(JSON.stringify(json));
        if (request.action !== 'subscribe') expect(request.action).toBe('refuse');
        else expect(request.subscription.id).toMatch(/^[A-Za-z0-9][\w.-]{0,63}$/);
      }),
      { numRuns: 500 },
    );
  });
});

describe("a subscriber's subscriptions", () => {
  const to = (entity: string, terms = {}) =>
    parseSubscription({ subscriber: 'me', entity, ...terms }, NOON);
  const mqtt = (after = 0) => ({ origin: 'mqtt', at: NOON + after }) as const;
  const none = newSubscriber('me');

  test('number at most 100, not counting a replacement or one that has expired', () => {
    let full = withSubscription(none, to('brief', { expiresIn: 1 }), mqtt(), []);
    for (let i = 1; i < 100; i++) full = withSubscription(full, to(`e${i}`), mqtt(), []);
    expect(() => withSubscription(full, to('more'), mqtt(), [])).toThrow('which is the limit');
    expect(withSubscription(full, to('e1', { k: 9 }), mqtt(), []).held).toHaveLength(100);
    expect(withSubscription(full, to('more'), mqtt(1000), []).held).toHaveLength(100);
  });

  test('follow the order of the requests, not of their delivery', () => {
    const removed = withoutSubscription(none, 'a', mqtt(2), []);
    expect(withSubscription(removed, to('a'), mqtt(1), []).held).toEqual([]);
    const renewed = withSubscription(removed, to('a'), mqtt(3), []);
    expect(withoutSubscription(renewed, 'a', mqtt(2), []).held).toHaveLength(1);
  });

  test('cannot be changed over MQTT if the operator or the configuration made them', () => {
    const made = withSubscription(none, to('a'), { origin: 'operator', at: NOON }, []);
    expect(() => withSubscription(made, to('a'), mqtt(1), [])).toThrow('made by the operator');
    expect(() => withoutSubscription(made, 'a', mqtt(1), [])).toThrow('made by the operator');
    expect(() => withSubscription(none, to('a'), mqtt(), [to('a')])).toThrow(
      'in the configuration',
    );
  });
});

test('a configuration lists every mistake in its summaries', () => {
  const me = { subscriber: 'me', entity: 'pump-7' };
  const input = {
    subscriptions: [me, { ...me, destination: 'jobs' }, { subscriber: 'a/b', entity: 'x', k: 0 }],
    destinations: {
      mqtt: { type: 'sqs' },
      fan: { type: 'sns', arn: 'arn:aws:sqs:eu-west-1:123456789012:q' },
    },
    synonyms: [
      ['a', 'b'],
      ['B', 'c'],
    ],
    singleValued: ['tag'],
    multiValued: ['Tag'],
  };
  let problems: string[] = [];
  try {
    parseSummaries(input as never);
  } catch (error) {
    problems = error.problems;
  }
  expect(problems.map((problem) => problem.split(':')[0]).sort()).toEqual([
    'destinations.fan.arn',
    'destinations.mqtt',
    'multiValued',
    'subscriptions[1].destination',
    'subscriptions[1].id',
    'subscriptions[2].k',
    'subscriptions[2].subscriber',
    'synonyms[1]',
  ]);
});
