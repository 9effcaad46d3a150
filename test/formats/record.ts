/**
 * Records what a stack stores and queues today, as stack.json in the next free test/fixtures/vN.
 * Run it once for each release that adds a record version: npx tsx test/formats/record.ts
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { release, status } from '../../lib/client/index.js';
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
await release(operator.stack, [id], { force: true });
await local.drain();

// No exchange follows this one, so its delta is recorded too.
await local.publishReadings('last', payloadAt('cool-1', 0));
await until(async () => (await operator.stored({ device: 'last' })).length > 0);
await until(async () =>
  (await local.depths()).every(({ ready, inFlight }) => ready + inFlight === 0),
);
const tables = await dumpTables(local);
await local.drain();

const sent = local.calls.flatMap(({ action, input }) => {
  const { Entries = [input] } = input as { Entries?: { MessageBody: string }[] };
  return action.startsWith('SendMessage')
    ? Entries.map((entry) => JSON.parse(entry.MessageBody))
    : [];
});
const { accepted, rejected, invalid } = await status(operator.stack);
const fixture = {
  config: PLANT,
  tables,
  messages: ['readings', 'store'].map((kind) => sent.findLast((body) => body.kind === kind)),
  counts: { accepted, rejected, invalid },
  stored: await operator.stored({ device: 'cool-1', to: payloadAt('cool-1', 5).time }),
  refused: await operator.refused({ device: 'odd' }),
};
await local.stop();

let number = 1;
while (existsSync(`test/fixtures/v${number}/stack.json`)) number++;
const folder = `test/fixtures/v${number}`;
mkdirSync(folder, { recursive: true });
writeFileSync(`${folder}/stack.json`, `${JSON.stringify(fixture)}\n`, { flag: 'wx' });
