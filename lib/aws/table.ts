import {
  BatchGetItemCommand,
  BatchWriteItemCommand,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
  type AttributeValue,
  type DynamoDBClient,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { chunks, inBatches } from '../collections.js';
import { WeirError } from '../errors.js';
import { uniqueId } from '../formats/keys.js';
import { backOff } from '../retry.js';
import { DYNAMODB } from './service-limits.js';

const BATCH_ATTEMPTS = 8;
const BATCH_CONCURRENCY = 8;
const DELETED_AT_ONCE = BATCH_CONCURRENCY * DYNAMODB.batchWriteItems;

/** Fewer than the SDK's 50 sockets, since it counts the wait for one against its timeout. */
const QUERY_CONCURRENCY = 32;

const MARSHALLING = { removeUndefinedValues: true };

type Attributes = Record<string, AttributeValue>;

export interface Key {
  readonly pk: string;
  readonly sk: string;
}

/** A DynamoDB condition expression, and the values that it names. */
export interface Condition {
  readonly expression: string;
  readonly values?: Record<string, string | number>;
}

/** An item that is replaced by compare-and-swap. */
export interface Revised {
  /** 1 for the first version of the item. */
  readonly revision: number;
  /** Unique to the attempt that wrote this revision. */
  readonly writer: string;
}

export function nextRevision(current: number): Revised {
  return { revision: current + 1, writer: uniqueId() };
}

/**
 * Holds if the item is at the revision before this one. It also holds for a repeat of the same
 * write, so the SDK's retry of a write that succeeded unnoticed is not taken for a conflict.
 */
export function ifNextRevision({ revision, writer }: Revised): Condition {
  return revision === 1
    ? { expression: 'attribute_not_exists(pk) OR writer = :writer', values: { ':writer': writer } }
    : {
        expression: 'revision = :previous OR writer = :writer',
        values: { ':previous': revision - 1, ':writer': writer },
      };
}

export interface Query {
  readonly pk: string;
  /** Inclusive bounds on the sort key. */
  readonly between?: readonly [from: string, to: string];
  readonly descending?: boolean;
  readonly pageSize?: number;
}

/**
 * One DynamoDB table of flat items. Every read is strongly consistent. An item's attribute `v` is
 * the version of the record in it, 1 unless the writer gives another; its reader checks it.
 */
export class Table {
  constructor(
    private readonly client: DynamoDBClient,
    readonly name: string,
    /** Starts every stored partition key. Callers never see it in a key. */
    readonly prefix = '',
    private readonly queries = pLimit(QUERY_CONCURRENCY),
  ) {}

  /** The part of the same table whose partition keys start with `prefix`. */
  under(prefix: string): Table {
    return new Table(this.client, this.name, prefix, this.queries);
  }

  async get<T extends Key>(key: Key): Promise<T | undefined> {
    const { Item } = await this.client.send(
      new GetItemCommand({ TableName: this.name, Key: this.keyOf(key), ConsistentRead: true }),
    );
    return Item && this.read<T>(Item);
  }

  /** The items that exist, in no order. */
  async getMany<T extends Key>(keys: readonly Key[]): Promise<T[]> {
    const items: T[] = [];
    const wanted = distinct(keys).map((key) => this.keyOf(key));
    await this.untilProcessed(wanted, DYNAMODB.batchGetItems, async (Keys) => {
      const { Responses, UnprocessedKeys } = await this.client.send(
        new BatchGetItemCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } }),
      );
      items.push(...(Responses?.[this.name] ?? []).map((item) => this.read<T>(item)));
      return UnprocessedKeys?.[this.name]?.Keys;
    });
    return items;
  }

  /** Reads lazily, a page at a time. A page can be empty and still have more after it. */
  async *query<T extends Key>({ pk, between, descending, pageSize }: Query): AsyncGenerator<T> {
    const values = { ':pk': this.prefix + pk, ':from': between?.[0], ':to': between?.[1] };
    const pages = paginateQuery(
      { client: this.client, pageSize },
      {
        TableName: this.name,
        KeyConditionExpression: `pk = :pk${between ? ' AND sk BETWEEN :from AND :to' : ''}`,
        ExpressionAttributeValues: marshall(values, MARSHALLING),
        ScanIndexForward: !descending,
        ConsistentRead: true,
      },
    );
    for (;;) {
      const page = await this.queries(() => pages.next());
      if (page.done) return;
      for (const item of page.value.Items ?? []) yield this.read<T>(item);
    }
  }

  /** @returns false if the condition did not hold, and nothing was written. */
  async put<T extends Key>(item: T, condition?: Condition): Promise<boolean> {
    const command = new PutItemCommand({
      TableName: this.name,
      Item: this.stamped(item),
      ConditionExpression: condition?.expression,
      ExpressionAttributeValues: condition?.values && marshall(condition.values),
    });
    try {
      await this.client.send(command);
      return true;
    } catch (error) {
      if (error instanceof Error && error.name === 'ConditionalCheckFailedException') return false;
      throw error;
    }
  }

  putMany<T extends Key>(items: readonly T[]): Promise<void> {
    return this.write(
      distinct(items).map((item) => ({ PutRequest: { Item: this.stamped(item) } })),
    );
  }

  deleteMany(keys: readonly Key[]): Promise<void> {
    return this.write(distinct(keys).map((key) => ({ DeleteRequest: { Key: this.keyOf(key) } })));
  }

  /** Deletes as it reads, so in bounded memory. */
  async deleteAll(items: AsyncIterable<Key>): Promise<void> {
    for await (const some of inBatches(items, DELETED_AT_ONCE)) await this.deleteMany(some);
  }

  private write(requests: WriteRequest[]): Promise<void> {
    return this.untilProcessed(requests, DYNAMODB.batchWriteItems, async (batch) => {
      const command = new BatchWriteItemCommand({ RequestItems: { [this.name]: batch } });
      return (await this.client.send(command)).UnprocessedItems?.[this.name];
    });
  }

  /** @param call Gives back whatever DynamoDB left unprocessed. */
  private async untilProcessed<R>(
    requests: R[],
    size: number,
    call: (batch: R[]) => Promise<R[] | undefined>,
  ): Promise<void> {
    const finish = async (batch: R[]): Promise<void> => {
      for (let attempt = 0; attempt < BATCH_ATTEMPTS; attempt++) {
        batch = (await call(batch)) ?? [];
        if (batch.length === 0) return;
        await backOff(attempt);
      }
      throw new WeirError(`Table ${this.name} kept leaving ${batch.length} items unprocessed.`);
    };
    await pMap(chunks(requests, size), finish, { concurrency: BATCH_CONCURRENCY });
  }

  private read<T>(attributes: Attributes): T {
    const item = unmarshall(attributes);
    return { ...item, pk: (item.pk as string).slice(this.prefix.length) } as T;
  }

  private stamped(item: Key): Attributes {
    return marshall({ v: 1, ...item, pk: this.prefix + item.pk }, MARSHALLING);
  }

  private keyOf({ pk, sk }: Key): Attributes {
    return marshall({ pk: this.prefix + pk, sk });
  }
}

/** A batch call refuses a repeated key. */
function distinct<T extends Key>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [`${item.pk}\0${item.sk}`, item])).values()];
}
