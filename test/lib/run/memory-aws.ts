import { DYNAMODB, SQS } from '../../../lib/aws/service-limits.js';
import { openStack } from '../../../lib/store/stack.js';
import { messageJson } from '../../../lib/formats/encodings.js';
import { sum } from '../../../lib/maths/numbers.js';
import { memoryLake } from '../store/lake/memory.js';

const RESOURCES = {
  ...{ stateTable: 'state', ledgerTable: 'ledger', quarantineTable: 'quarantine' },
  ...{ summariesTable: 'summaries', lakeBucket: 'lake', queueUrlPrefix: '' },
};

/**
 * A real `Stack` whose tables, bucket and queues are in memory, with the services' limits on size.
 * Every call goes through `aws.around`, which a test can replace to make it fail.
 */
export async function memoryStack(config) {
  const stack = openStack(config.weir, RESOURCES);
  const aws = { around: async (act) => act(), sent: [] };
  const call = (act, name: string) => aws.around(act, name);

  const actions = memoryTables();
  stack.tables.state.client.send = ({ constructor, input }) => {
    const action = constructor.name.replace('Command', '');
    const { pk } = input.Item ?? input.Key ?? {};
    return call(() => actions[action](input), `${action} ${input.TableName} ${pk?.S}`);
  };

  const lake = memoryLake(config);
  const tags = new Map<string, string>();
  Object.assign(await stack.objects(), lake.through(call).objects, {
    getTagged: (path) =>
      call(
        () => (tags.has(path) ? { bytes: lake.stored.get(path), tag: tags.get(path) } : undefined),
        `get ${path}`,
      ),
    putIfUnchanged: (path, bytes, tag) =>
      call(() => {
        if (tags.get(path) !== tag) return undefined;
        lake.stored.set(path, bytes);
        return tags.set(path, `${Number(tag ?? 0) + 1}`).get(path);
      }, `put ${path}`),
  });

  let serial = 0;
  const enqueue = ({ queue, body, group }) => {
    const json = messageJson(body);
    if (Buffer.byteLength(json) > SQS.messageBytes) throw new Error('The message is too large.');
    const id = `m${++serial}`;
    aws.sent.push({ id, queue, group, body: json, sentAt: Date.now(), receives: 0, visibleAt: 0 });
  };
  Object.assign(stack.queues, {
    depth: async (name) => aws.sent.filter(({ queue }) => queue === name).length,
    async send(messages) {
      const unsent = new Map();
      for (const message of messages) {
        const sending = call(() => enqueue(message), `send ${message.queue}`);
        await sending.catch((error) => unsent.set(message, error));
      }
      return unsent;
    },
  });
  return { stack, aws, objects: lake.stored };
}

function memoryTables() {
  const tables = new Map<string, Map<string, object>>();
  const itemsOf = (table: string, pk: { S: string }) => {
    const key = `${table} ${pk.S}`;
    return tables.get(key) ?? tables.set(key, new Map()).get(key);
  };
  const find = (table: string, { pk, sk }) => itemsOf(table, pk).get(sk.S);

  function write({ TableName, Item, Key = Item, ConditionExpression, ...rest }) {
    if (Item && bytesOf(Item) > DYNAMODB.itemBytes) throw new Error('The item is too large.');
    const holds = (part: string) =>
      meets(find(TableName, Key), part, rest.ExpressionAttributeValues);
    if (ConditionExpression?.split(' OR ').some(holds) === false)
      throw Object.assign(new Error(), { name: 'ConditionalCheckFailedException' });
    if (Item) itemsOf(TableName, Key.pk).set(Key.sk.S, Item);
    else itemsOf(TableName, Key.pk).delete(Key.sk.S);
    return {};
  }

  return {
    PutItem: write,
    DeleteItem: write,
    GetItem: ({ TableName, Key }) => ({ Item: find(TableName, Key) }),
    BatchGetItem({ RequestItems }) {
      const [[table, { Keys }]] = Object.entries(RequestItems);
      return { Responses: { [table]: Keys.flatMap((key) => find(table, key) ?? []) } };
    },
    BatchWriteItem({ RequestItems }) {
      const [[TableName, requests]] = Object.entries(RequestItems);
      for (const own of requests) write({ TableName, ...own.PutRequest, ...own.DeleteRequest });
      return {};
    },
    Query({ TableName, ExpressionAttributeValues: values, ScanIndexForward }) {
      const Items = [...itemsOf(TableName, values[':pk'])]
        .filter(([sk]) => !values[':from'] || (sk >= values[':from'].S && sk <= values[':to'].S))
        .sort(([a], [b]) => (a < b === ScanIndexForward ? -1 : 1))
        .map(([, item]) => item);
      return { Items };
    },
  };
}

function meets(item: object | undefined, condition: string, values: object) {
  const absent = /^attribute_not_exists\((\w+)\)$/.exec(condition);
  if (absent) return item?.[absent[1]] === undefined;
  const [name, operator, value] = condition.split(' ');
  const [a, b] = [item?.[name], values[value]].map((own) => own?.S ?? Number(own?.N));
  return operator === '<' ? a < b : a === b;
}

const bytesOf = (item: object) =>
  sum(
    Object.entries(item).map(
      ([name, { S, N, B }]) => name.length + Buffer.byteLength(S ?? N ?? B ?? '.'),
    ),
  );
