import { pipeline } from 'node:stream/promises';
import type { QueryResult, Skipping } from '../../lib/client/index.js';
import { cleanUpOnSignals } from '../../lib/exit.js';
import type { Value } from '../../lib/model/reading.js';
import { command } from '../command.js';
import { open, STACK } from '../connect.js';
import { count, counted, note, table } from '../terminal.js';

/** A table is laid out in memory. More rows than this are for a file. */
const TABLE_ROWS = 1000;

type Batches = AsyncIterable<QueryResult>;

export const query = command('query', {
  summary: 'Run SQL on the lake, where each device type is a table',
  takes: {
    '<sql>': "a query in DuckDB's dialect",
    '--json': 'print an array of rows',
    '--csv': { help: 'print CSV', conflicts: ['json'] },
    ...STACK,
  },
  examples: [
    'weir query "SELECT device, max(co2) FROM readings GROUP BY device"',
    'weir query "FROM room WHERE time BETWEEN now() - INTERVAL 1 DAY AND now()" --csv',
  ],
  async run(flags) {
    const { client, stack } = await open(flags);
    cleanUpOnSignals();
    const skipping = new client.Skipping();
    const format = flags.json ? asJson : flags.csv ? asCsv : asTable;
    await pipeline(format(client.query(stack, flags.sql, skipping)), process.stdout);
    note(describeSkipping(skipping));
  },
});

export function describeSkipping({ read, skipped }: Skipping): string {
  const [files, rows] = [read.files + skipped.files, read.rows + skipped.rows];
  const percent = rows && Math.floor((100 * skipped.rows) / rows);
  return (
    `Read ${count(read.files)} of ${counted(files, 'file')} of the lake, and skipped ` +
    `${count(skipped.rows)} of ${counted(rows, 'row')} (${percent}%).`
  );
}

async function* asJson(batches: Batches): AsyncGenerator<string> {
  let before = '[';
  for await (const { columns, rows } of batches) {
    if (rows.length === 0) continue;
    // An object would move a column with a name such as "2" to the front.
    const keys = columns.map((name) => JSON.stringify(name));
    const fields = (row: unknown[]): string[] =>
      row.map((cell, i) => `${keys[i]}:${JSON.stringify(cell)}`);
    yield before + rows.map((row) => `{${fields(row).join(',')}}`).join(',');
    before = ',';
  }
  yield before === '[' ? '[]\n' : ']\n';
}

async function* asCsv(batches: Batches): AsyncGenerator<string> {
  const { csvLines } = await import('../../lib/ingest/files/write/text-formats.js');
  let hasHeader = false;
  for await (const { columns, rows } of batches) {
    if (!hasHeader) yield csvLines([[...columns]]);
    hasHeader = true;
    if (rows.length > 0) yield csvLines(rows.map((row) => row.map(flat)));
  }
}

async function* asTable(batches: Batches): AsyncGenerator<string> {
  let header: readonly string[] = [];
  const shown: string[][] = [];
  for await (const { columns, rows } of batches) {
    header = columns;
    if (shown.push(...rows.map((row) => row.map((cell) => String(flat(cell) ?? '')))) > TABLE_ROWS)
      break;
  }
  yield `${table(header, shown.slice(0, TABLE_ROWS))}\n`;
  if (shown.length > TABLE_ROWS)
    note(`These are the first ${count(TABLE_ROWS)} rows. --csv and --json give all.`);
}

/** A list or a struct becomes its JSON. */
function flat(cell: unknown): Value {
  return typeof cell === 'object' && cell !== null ? JSON.stringify(cell) : (cell as Value);
}
