import { inflateRawSync } from 'node:zlib';
import { DynamoDBClient, ListTablesCommand, paginateScan } from '@aws-sdk/client-dynamodb';
import { openLake } from '../../lib/store/lake/open.js';
import { readings, typeStacks, type Stack } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { until, type TestStack } from './stack.js';

export async function tableNames(local: TestStack) {
  return (await new DynamoDBClient(local.sdk).send(new ListTablesCommand({}))).TableNames;
}

/** Everything that Weir has put in its tables or reported. */
export async function traces(local: TestStack) {
  const client = new DynamoDBClient(local.sdk);
  const items = [];
  for (const TableName of await tableNames(local)) {
    for await (const { Items } of paginateScan({ client }, { TableName })) items.push(...Items);
  }
  return { items, metrics: local.metrics.length, queues: await local.depths() };
}

/** A line for each item, object and row, in which a name can be looked for. */
export async function storedText(local: TestStack, stack: Stack) {
  const { objects } = await openLake(stack);
  const lines = (await traces(local)).items.map((item) =>
    Object.values(item).map(({ S, B }) => S ?? (B && textOf(B))),
  );
  for await (const path of objects.list('')) lines.push([path, textOf(await objects.get(path))]);
  for (const view of typeStacks(stack)) lines.push(await take(readings(view, { raw: true })));
  return lines.map((line) => JSON.stringify(line)).join('\n');
}

function textOf(bytes: Uint8Array) {
  try {
    return inflateRawSync(bytes).toString();
  } catch {
    return Buffer.from(bytes).toString();
  }
}

/** Waits until the functions have nothing left to do. Unlike a drain, it runs no exchange. */
export const idle = (local: TestStack) =>
  until(async () =>
    (await local.depths())
      .filter(({ name }) =>
        /-(inbox-\w+|shards-.+|store-\w+|facts|subscribe|deliveries)$/.test(name),
      )
      .every(({ ready, inFlight }) => ready + inFlight === 0),
  );
