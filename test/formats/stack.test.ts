import { readdirSync, readFileSync } from 'node:fs';
import { openLake } from '../../lib/store/lake/open.js';
import { edits, recount, status } from '../../lib/client/index.js';
import { unstamp } from '../../lib/formats/encodings.js';
import { envelopeFormat } from '../../lib/formats/index.js';
import { queues } from '../../lib/names.js';
import { migrate } from '../../lib/store/migration/index.js';
import { withoutIds } from '../released/upgrade.js';
import { payloadAt, payloads } from '../support/fleet.js';
import { operate, type Operator } from '../support/operator.js';
import { useStack } from '../support/stack.js';
import { loadTables } from './tables.js';

const versions = readdirSync('test/fixtures').filter((folder) => /^v\d+$/.test(folder));

describe.each(versions)('a stack stored in format %s', (version) => {
  const fixture = JSON.parse(readFileSync(`test/fixtures/${version}/stack.json`, 'utf8'));
  const local = useStack({ config: fixture.config });
  let operator: Operator;
  beforeAll(async () => {
    await loadTables(local, fixture.tables);
    operator = await operate(local);
    const { objects } = await openLake(operator.stack);
    for (const [path, bytes] of fixture.objects ?? [])
      await objects.put(path, Buffer.from(bytes, 'base64'));
    await local.drain();
    await migrate(operator.stack);
  });

  test('opens whole, and its waiting delta is merged', async () => {
    expect(await status(operator.stack)).toMatchObject({ ...fixture.counts, warmup: null });
    expect(await recount(operator.stack)).toMatchObject(fixture.counts);
    expect(await operator.stored({ device: 'cool-1', to: payloadAt('cool-1', 5).time })).toEqual(
      fixture.stored,
    );
    expect(withoutIds(await operator.refused({ device: 'odd' }))).toMatchObject(
      withoutIds(fixture.refused),
    );
    expect(await edits(operator.stack)).toEqual(fixture.edits ?? []);
  });

  test('recognises its queued messages and its readings when they come again', async () => {
    const [envelope, judged] = fixture.messages;
    const { partition } = unstamp(envelopeFormat, envelope);
    await operator.stack.queues.sendAll([
      { queue: queues.inbox('plant', partition), body: envelope },
      { queue: queues.store('plant', judged.partition), body: judged },
    ]);
    await local.publishReadings('cool-1', payloads('cool-1', 10, 190));
    await local.drain();
    if (fixture.tables.readings) {
      await expect(recount(operator.stack)).rejects.toThrow('Run `weir migrate`');
      await migrate(operator.stack);
    }
    expect(await recount(operator.stack)).toMatchObject(fixture.counts);
    expect(local.metric('Retried')).toBe(0);
  });

  test('goes on judging by its snapshot', async () => {
    const [good, bad] = payloads('cool-1', 200, 202);
    await local.publishReadings('cool-1', [good, { ...bad, humidity: 95 }]);
    await local.drain();
    expect(await operator.stored({ device: 'cool-1', from: good.time })).toMatchObject([
      { time: good.time, values: { humidity: good.humidity } },
      { time: bad.time, marks: [{ variable: 'humidity' }] },
    ]);
  });

  test('hands back a message of a later format, where a verdict could lose it', async () => {
    const [envelope] = fixture.messages;
    const body = { ...envelope, id: 'later', v: 999 };
    await operator.stack.queues.sendAll([{ queue: queues.inbox('plant', 'north'), body }]);
    await local.drain();
    expect((await status(operator.stack)).queues.deadLetters).toBe(1);
  });
});
