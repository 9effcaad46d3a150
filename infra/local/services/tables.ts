import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { DescribeTableOutput } from '@aws-sdk/client-dynamodb';
import { messageOf, WeirError } from '../../../lib/errors.js';
import { client, lowerFirst, refusal, type Dispatch } from '../calls.js';
import type { Deployment } from '../template/deployment.js';

interface Store {
  db: { open(): Promise<void> };
  tableDb: { del(name: string, done: (error?: Error) => void): void };
  lifecycleManager: { gracefulClose(): Promise<void> };
}

interface Validations {
  checkTypes(input: object, types: object): object;
  checkValidations(input: object, types: object, custom: unknown, store: Store): void;
}

type Action = (store: Store, input: object, done: (error: unknown, output: object) => void) => void;

// Dynalite's actions are called without its HTTP server, which would be a second, unguarded port
// and a second hop for every call.
const require = createRequire(import.meta.url);
const database = require('dynalite/db') as { create(options: object): Store };
const validations = require('dynalite/validations') as Validations;

const ACTIONS = new Map(
  [
    ...['GetItem', 'PutItem', 'UpdateItem', 'DeleteItem', 'BatchGetItem', 'BatchWriteItem'],
    ...['Query', 'Scan', 'CreateTable', 'DeleteTable', 'DescribeTable', 'ListTables'],
  ].map((name) => {
    const file = lowerFirst(name);
    const run = promisify(require(`dynalite/actions/${file}`) as Action);
    const rules = require(`dynalite/validations/${file}`) as { types: object; custom: unknown };
    return [name, { run, ...rules }];
  }),
);

/** DynamoDB, on dynalite. */
export class Tables {
  /** The names of those that an earlier run left in the folder. */
  found: string[] = [];

  private constructor(private readonly store: Store) {}

  /** @param path The folder to keep them in. Without one they are in memory. */
  static async open(path?: string): Promise<Tables> {
    const store = database.create({ path, createTableMs: 0, deleteTableMs: 0 });
    try {
      await store.db.open();
    } catch (error) {
      const cause = (error as { cause?: { code?: string } }).cause ?? error;
      throw new WeirError(
        (cause as { code?: string }).code === 'LEVEL_LOCKED'
          ? `Another local stack is using ${path}. Stop it first, or work in another folder.`
          : `The tables in ${path} cannot be opened: ${messageOf(cause)}`,
      );
    }
    return new Tables(store);
  }

  readonly dispatch: Dispatch = async ({ action: name, input }) => {
    const action = ACTIONS.get(name);
    if (!action) return refusal('dynamodb', 'UnknownOperationException', `${name} is not emulated`);
    try {
      const checked = validations.checkTypes(input, action.types);
      validations.checkValidations(checked, action.types, action.custom, this.store);
      return { status: 200, body: (await action.run(this.store, checked)) ?? {} };
    } catch (error) {
      const { statusCode, body } = error as { statusCode?: number; body: object };
      if (statusCode === undefined) throw error;
      return { status: statusCode, body };
    }
  };

  /** Creates those of the deployment's tables that an earlier run has not, or was killed while creating. */
  async create(deployment: Deployment): Promise<void> {
    const dynamodb = client(this.dispatch, 'dynamodb');
    const { TableNames } = await dynamodb<{ TableNames: string[] }>('ListTables', {});
    this.found = TableNames;
    const isActive = async (TableName: string): Promise<boolean> => {
      const { Table } = await dynamodb<DescribeTableOutput>('DescribeTable', { TableName });
      return Table?.TableStatus === 'ACTIVE';
    };
    for (const { ref, properties } of deployment.ofType('AWS::DynamoDB::Table')) {
      if (TableNames.includes(ref)) {
        if (await isActive(ref)) continue;
        // dynalite would neither finish such a table nor delete it.
        await promisify(this.store.tableDb.del.bind(this.store.tableDb))(ref);
      }
      await dynamodb('CreateTable', { ...properties, TableName: ref });
      while (!(await isActive(ref))) await sleep(1);
    }
  }

  close(): Promise<void> {
    return this.store.lifecycleManager.gracefulClose();
  }
}
