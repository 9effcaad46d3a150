import { buffer } from 'node:stream/consumers';
import readWorkbook from 'read-excel-file/node';
import { messageOf, UsageError, WeirError } from '../../../../errors.js';
import { fold } from '../../../../text.js';
import type { Bytes } from '../input/bytes.js';
import { list } from '../notes.js';
import type { Context } from '../options.js';

/** The rows of one sheet of an xlsx workbook. A zip cannot be streamed, so this one is held whole. */
export async function readSheet(bytes: Bytes, { options, notify }: Context): Promise<unknown[][]> {
  const all = await readWorkbook(await buffer(bytes.chunks('final'))).catch((error: unknown) => {
    const what = `a zip archive, but no xlsx workbook that can be read (${messageOf(error)})`;
    throw new WeirError(`${bytes.name} is ${what}. Unpack it, or save it as CSV.`);
  });
  // A sheet that is only a chart has no data, whatever the library's types say.
  const sheets = all.map(({ sheet, data = [] }) => {
    const filled = data.filter((row) => row.some((cell) => cell !== null)).length;
    return { sheet, data, filled };
  });
  const { sheet: wanted } = options;
  const names = list(sheets.map(({ sheet }) => `"${sheet}"`));
  const chosen = wanted
    ? (sheets.find(({ sheet }) => fold(sheet) === fold(wanted)) ?? sheets[Number(wanted) - 1])
    : sheets.toSorted((a, b) => b.filled - a.filled).at(0);
  if (!chosen) throw new UsageError(`--sheet: there is no sheet "${wanted}". It has ${names}.`);
  if (!wanted && sheets.filter(({ filled }) => filled > 0).length > 1) {
    notify(`Reading the longest sheet, "${chosen.sheet}", of ${names}. See --sheet.`);
  }
  return chosen.data.map((row) => row.map((cell) => (cell instanceof Date ? textOf(cell) : cell)));
}

/** A workbook's times have no zone. They are fractions of a day, so 18:00 may be a hair off. */
function textOf(date: Date): string {
  if (Number.isNaN(date.getTime())) return 'an impossible date';
  const second = Math.round(date.getTime() / 1000) * 1000;
  const exact = Math.abs(date.getTime() - second) <= 2 ? new Date(second) : date;
  const [day, clock] = exact.toISOString().split(/T|(?:\.000)?Z/);
  return /^(1899-12-3.|190[04]-01-01)$/.test(day) ? clock : `${day} ${clock}`;
}
