/** The readings table of formats 1 and 2, and the readings and values that their quarantine held. */
import {
  DeleteTableCommand,
  DynamoDBClient,
  paginateListTables,
  paginateScan,
  ResourceNotFoundException,
} from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { clientOptions } from '../../aws/client-options.js';
import { hasExpired, type DataItem } from '../../aws/items.js';
import { PayloadTable } from '../../aws/payloads.js';
import type { Stack } from '../stack.js';
import { take } from '../../collections.js';
import { UsageError } from '../../errors.js';
import { unpack } from '../../formats/encodings.js';
import { quarantineFormat } from '../../formats/index.js';
import { DEFAULT_TYPE } from '../../names.js';
import { typePrefix } from '../../formats/keys.js';
import { DAY, SECOND } from '../../time.js';
import { blockFormat } from '../../formats/blocks.js';
import { piecesOfBlock, piecesOfEntry, type EarlierEntry, type Piece } from './pieces.js';

type TypedItem = DataItem & { readonly type: string };

export class EarlierTables {
  private readonly client: DynamoDBClient;

  constructor(private readonly stack: Stack) {
    this.client = new DynamoDBClient(clientOptions(stack.aws));
  }

  /**
   * A deployment leaves the readings table behind, under a name that starts as the state table's does.
   *
   * @param named Chooses among several, as stacks that were destroyed can leave.
   * @param isDue False once the stack's own has been deleted. One that is left is then another stack's.
   * @returns Undefined if there is none, or none any more.
   */
  async findReadings(named: string | undefined, isDue: boolean): Promise<string | undefined> {
    if (named === undefined && !isDue) return undefined;
    const start = this.stack.tables.state.name.replace(/TablesState.*/, 'TablesReadings');
    const pages = await take(paginateListTables({ client: this.client }, {}));
    const found = pages
      .flatMap(({ TableNames = [] }) => TableNames)
      .filter((name) => name.startsWith(start));
    if (named === undefined ? found.length <= 1 : found.includes(named)) return named ?? found[0];
    if (!isDue) return undefined;
    if (found.length === 0) throw new UsageError(`This stack has no readings table ${named}.`);
    throw new UsageError(
      `Name this stack's readings table with --readings-table. It is one of ${found.join(', ')}.`,
    );
  }

  async *pieces(readingsTable: string | undefined): AsyncGenerator<Piece[]> {
    for await (const item of readingsTable === undefined ? [] : this.scan(readingsTable)) {
      const block = unpack(blockFormat, item);
      if (!hasExpired(item)) yield piecesOfBlock(item.type, block, daysKept(item, block[0]));
    }
    for await (const item of this.scan(this.stack.tables.quarantine.name)) {
      const entry = unpack(quarantineFormat, item);
      if (entry.values && !hasExpired(item))
        yield piecesOfEntry(item.type, entry, daysKept(item, entry));
    }
  }

  /** Leaves only the messages that wait unread in the quarantine's table, and lists each under its device. */
  async clearQuarantine(): Promise<void> {
    const { quarantine } = this.stack.tables;
    const isDone = ({ values, release }: EarlierEntry): boolean =>
      values !== undefined || release?.done === true;
    const items = this.scan(quarantine.name);
    async function* done(): AsyncGenerator<TypedItem> {
      for await (const item of items) {
        const entry = unpack(quarantineFormat, item);
        if (isDone(entry)) yield item;
        else
          await new PayloadTable(quarantine.under(typePrefix(item.type))).list(entry, {
            expires: item.expires,
          });
      }
    }
    await quarantine.deleteAll(done());
  }

  /** Deleting it again does nothing. */
  async delete(TableName: string): Promise<void> {
    try {
      await this.client.send(new DeleteTableCommand({ TableName }));
    } catch (error) {
      if (!(error instanceof ResourceNotFoundException)) throw error;
    }
  }

  /** Every item that holds a record, of every device type. */
  async *scan(TableName: string): AsyncGenerator<TypedItem> {
    const pages = paginateScan({ client: this.client }, { TableName, ConsistentRead: true });
    for await (const { Items = [] } of pages) {
      for (const item of Items.map((raw) => unmarshall(raw) as DataItem)) {
        if (item.data) yield { ...item, type: /^([^"/]+)\//.exec(item.pk)?.[1] ?? DEFAULT_TYPE };
      }
    }
  }
}

function daysKept(
  { expires }: DataItem,
  { receivedAt }: { readonly receivedAt: number },
): number | undefined {
  return expires && Math.round((expires * SECOND - receivedAt) / DAY);
}
