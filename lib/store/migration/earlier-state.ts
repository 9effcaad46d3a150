/** What formats 1 and 2 kept besides readings: each device's ledger, and the messages that their warm-up held. */
import { inflateRawSync } from 'node:zlib';
import type { Stack } from '../stack.js';
import type { Key } from '../../aws/table.js';
import { inBatches, range } from '../../collections.js';
import type { Envelope } from '../../model/envelope.js';
import { queues } from '../../names.js';
import { SHARDS, typePrefix } from '../../formats/keys.js';
import { livePartition } from '../store-messages.js';
import { HEAD } from './earlier-devices.js';
import type { EarlierTables } from './earlier-tables.js';

const AT_ONCE = { items: 1000, messages: 100 };

/** The ledgers of a device type that has been removed stay, for its return. */
export async function moveDevices(view: Stack, tables: EarlierTables): Promise<void> {
  const { type } = view.config;
  const prefix = typePrefix(type);
  const ledger = view.tables.ledger.under(prefix);
  for await (const items of inBatches(tables.scan(ledger.name), AT_ONCE.items)) {
    const keys = items
      .filter((item) => item.type === type)
      .map(({ pk, sk }) => ({ pk: pk.slice(prefix.length), sk }));
    const heads = keys.filter(({ pk, sk }) => sk === HEAD && pk.startsWith('"'));
    // To change a device is to take it over.
    await view.devices.change(
      heads.map(({ pk }) => JSON.parse(pk) as string),
      () => undefined,
    );
    await ledger.deleteMany(keys);
  }
  const state = view.tables.state.under(prefix);
  await state.deleteAll(state.query({ pk: 'visits' }));
}

/** One that is sent twice is a redelivery like any other. */
export async function returnHeld({ config, tables, queues: sender }: Stack): Promise<void> {
  const state = tables.state.under(typePrefix(config.type));
  for (const n of range(SHARDS)) {
    const held = state.query<Key & { envelope: Uint8Array }>({ pk: `held#${n}` });
    for await (const items of inBatches(held, AT_ONCE.messages)) {
      const bodies = items.map(
        ({ envelope }) => JSON.parse(inflateRawSync(envelope).toString()) as Envelope,
      );
      await sender.sendAll(
        bodies.map((body) => ({
          queue: queues.inbox(config.weir.name, livePartition(config, body.partition)),
          body,
        })),
      );
      await state.deleteMany(items);
    }
  }
}
