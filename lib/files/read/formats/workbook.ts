import { messageOf, UsageError, WeirError } from '../../../errors.js';
import { fold } from '../../../payloads/values/text.js';
import type { Bytes } from '../input/bytes.js';
import { list, type Notify } from '../notes.js';

interface Sheet {
  readonly sheet: string;
  readonly data: unknown[][];
}

export function isZip(head: Buffer): boolean {
  return head.toString('latin1', 0, 4) === 'PK\x03\x04';
}

/** The rows of one sheet of an xlsx workbook. A zip cannot be streamed, so this one is held whole. */
export async function readSheet(
  bytes: Bytes,
  wanted: string | undefined,
  notify: Notify,
): Promise<unknown[][]> {
  const sheets = await readSheets(bytes);
  const names = list(sheets.map(({ sheet }) => `"${sheet}"`));
  const chosen =
    wanted === undefined
      ? longest(sheets)
      : (sheets.find(({ sheet }) => fold(sheet) === fold(wanted)) ?? sheets[Number(wanted) - 1]);
  if (!chosen) {
    throw new UsageError(`--sheet: ${bytes.name} has no sheet "${wanted}". It has ${names}.`);
  }
  if (wanted === undefined && sheets.filter(({ data }) => data.length > 0).length > 1) {
    notify(
      `Reading the longest sheet, "${chosen.sheet}", of ${names}. Choose another with --sheet.`,
    );
  }
  return chosen.data.map((row) =>
    row.map((cell) => (cell instanceof Date ? formatDate(cell) : cell)),
  );
}

async function readSheets(bytes: Bytes): Promise<Sheet[]> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  const chunks: Buffer[] = [];
  for await (const chunk of bytes.chunks('final')) chunks.push(chunk);
  try {
    return await readWorkbook(Buffer.concat(chunks));
  } catch (error) {
    throw new WeirError(
      `${bytes.name} is a zip archive, but no xlsx workbook that can be read (${messageOf(error)}). Unpack it, or save it as CSV.`,
    );
  }
}

function longest(sheets: readonly Sheet[]): Sheet | undefined {
  return sheets.toSorted((a, b) => b.data.length - a.data.length).at(0);
}

/** A workbook's times have no zone. They are fractions of a day, so 18:00 may be a hair off. */
function formatDate(date: Date): string {
  if (Number.isNaN(date.getTime())) return 'an impossible date';
  const second = Math.round(date.getTime() / 1000) * 1000;
  const exact = Math.abs(date.getTime() - second) <= 2 ? new Date(second) : date;
  const [day, clock] = exact
    .toISOString()
    .replace(/(\.000)?Z$/, '')
    .split('T');
  return /^(1899-12-3.|190[04]-01-01)$/.test(day) ? clock : `${day} ${clock}`;
}
