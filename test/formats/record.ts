/**
 * Records what a stack stores and queues today, as stack.json in the next free test/fixtures/vN.
 * Run it once for each release that adds a record version: npx tsx test/formats/record.ts
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { openLake } from '../../lib/store/lake/open.js';
import { correct, edits, flag, release, status, undoEdit } from '../../lib/client/index.js';
import { DEVICES, payloadAt, payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp } from '../support/operator.js';
import { startTestStack, until } from '../support/stack.js';
import { dumpTables } from './tables.js';

const local = await startTestStack({ config: PLANT });
const operator = await operate(local);

await warmUp(local);
for (let from = 50; from < 200; from += 50) {
  for (const device of DEVICES)
    await local.publishReadings(device, payloads(device, from, from + 50));
  await local.drain();
}
await local.publishReadings(
  'odd',
  [999, 998].map((temperature) => ({ temperature })),
);
await local.publishReadings('odd', '???');
await local.drain();
const [{ id }] = await operator.refused({ reason: 'range' });
await release(operator.stack, [id], { force: true, author: 'ada' });
const stretch = { device: 'cool-1', variable: 'humidity', author: 'ada', note: 'Recalibrated' };
const [from, to] = [1, 3].map((minute) => payloadAt('cool-1', minute).time);
await correct(operator.stack, { ...stretch, from, to, offset: 1, drift: 0.5 });
await flag(operator.stack, { ...stretch, from: to, to: to + 1, as: 'bad' });
const mistake = await flag(operator.stack, { ...stretch, from, as: 'suspect' });
await undoEdit(operator.stack, mistake.id, { author: 'ada' });
await local.drain();

// No exchange follows this one, so its delta and its staged batch are recorded too.
await local.publishReadings('last', payloadAt('cool-1', 0));
await until(async () => (await operator.stored({ device: 'last' })).length > 0);
await until(async () =>
  (await local.depths()).every(({ ready, inFlight }) => ready + inFlight === 0),
);
const tables = await dumpTables(local);
const { objects: bucket } = await openLake(operator.stack);
const objects = [];
for await (const path of bucket.list(''))
  objects.push([path, Buffer.from(await bucket.get(path)).toString('base64')]);
await local.drain();

const sent = local.calls.flatMap(({ action, input }) => {
  const { Entries = [input] } = input as { Entries?: { MessageBody: string }[] };
  return action.startsWith('SendMessage')
    ? Entries.map((entry) => JSON.parse(entry.MessageBody))
    : [];
});
const { accepted, rejected, invalid, withheld } = await status(operator.stack);
const fixture = {
  config: PLANT,
  tables,
  objects,
  edits: await edits(operator.stack),
  messages: ['readings', 'store'].map((kind) => sent.findLast((body) => body.kind === kind)),
  counts: { accepted, rejected, invalid, withheld },
  stored: await operator.stored({ device: 'cool-1', to: payloadAt('cool-1', 5).time }),
  refused: await operator.refused({ device: 'odd' }),
};
await local.stop();

let number = 1;
while (existsSync(`test/fixtures/v${number}/stack.json`)) number++;
const folder = `test/fixtures/v${number}`;
mkdirSync(folder, { recursive: true });
writeFileSync(`${folder}/stack.json`, `${JSON.stringify(fixture)}\n`, { flag: 'wx' });
