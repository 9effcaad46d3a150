import type { TestStack } from '../support/stack.js';

const TABLES = ['state', 'ledger', 'readings', 'quarantine'];

/** DynamoDB's own JSON, so that a fixture does not depend on how Weir reads an item. */
async function dynamo(local: TestStack, action: string, input: object) {
  const response = await fetch(local.endpoint, {
    method: 'POST',
    headers: {
      'content-type': 'application/x-amz-json-1.0',
      'x-amz-target': `DynamoDB_20120810.${action}`,
      authorization: 'AWS4-HMAC-SHA256 Credential=test/20260105/us-east-1/dynamodb/aws4_request',
    },
    body: JSON.stringify(input),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function nameOf(local: TestStack, table: string) {
  return local.resources.find(
    ({ type, ref }) => type === 'AWS::DynamoDB::Table' && ref.toLowerCase().includes(table),
  ).ref;
}

export async function dumpTables(local: TestStack) {
  const dump = {};
  for (const table of TABLES) {
    dump[table] = (await dynamo(local, 'Scan', { TableName: nameOf(local, table) })).Items;
  }
  return dump;
}

export async function loadTables(local: TestStack, dump: Record<string, object[]>) {
  for (const [table, items] of Object.entries(dump)) {
    for (const Item of items)
      await dynamo(local, 'PutItem', { TableName: nameOf(local, table), Item });
  }
}
