import type { ConfigInput } from '../../../config/config.js';
import type { PayloadSettings } from '../../../config/payload.js';
import { USUAL_KEYS } from '../../payloads/samples/fields.js';
import { parseNumber, type DecimalMark } from '../../payloads/values/numbers.js';
import { fold } from '../../../text.js';
import { missingCodes } from '../../payloads/values/values.js';
import { bind } from './columns/bindings.js';
import { findDeviceCandidate } from './columns/device.js';
import { survey } from './columns/profile.js';
import { assignRoles, describeRoles, type Roles } from './columns/roles.js';
import { openTable } from './formats/detect.js';
import { openBytes } from './input/bytes.js';
import { findLongForm } from './long/columns.js';
import { pivot } from './long/pivot.js';
import type { Notify } from './notes.js';
import type { Context } from './options.js';
import { readRows, type Row } from './rows.js';
import { withFolderColumns } from './several/folders.js';
import type { LoggerFile } from './several/loggers.js';
import { isBlank } from './table/cells.js';
import { firstOf, type TableRow } from './table/table.js';
import { goOneWay, timesIn, timesOf } from './times/times.js';

/** Rows and what is known about them, from one file or from several. */
export interface Source {
  /** The variables as a configuration file has them. */
  readonly input: ConfigInput['variables'];
  readonly payload: PayloadSettings;
  readonly batches: AsyncIterable<Row[]>;
  readonly progress: () => number | null;
}

export interface OpenFile extends Omit<Source, 'batches'> {
  /** Set if its rows have no device, but all come from one. */
  readonly logger?: LoggerFile;
  readonly isNewestFirst?: boolean;
  readonly decimal?: DecimalMark;
  /** Streams the rows, and then closes the file. A logger's rows get the device that is given. */
  readonly read: (device?: string) => AsyncIterable<Row[]>;
  readonly close: () => void;
}

/**
 * The stages, a folder each: input, formats, table, columns and times. `readRows` then streams.
 * @param shared Without a configuration, the variables that were inferred from all of several files.
 */
export async function openFile(
  path: string,
  context: Context,
  shared?: Source['input'],
): Promise<OpenFile> {
  const { options, config, notify } = context;
  const codes = (options.missing ?? []).map((code) =>
    Number.isFinite(parseNumber(code)) ? parseNumber(code) : code,
  );
  const isCode = missingCodes(codes, options.decimal);
  const bytes = await openBytes(path);
  const opened: { close?: () => void }[] = [bytes];
  const close = (): void => opened.forEach((each) => each.close?.());
  try {
    const written = withFolderColumns(path, await openTable(bytes, context));
    opened.push(written);
    const { profiles, rows } = await survey(written, isCode);
    const long = findLongForm(written, profiles, context);
    const own = long?.roles ?? assignRoles(written, profiles, context);
    const times = await timesIn(written, own, rows, context);
    describeRoles(own, notify);
    if (written.format === 'workbook') noteMergedCells(own, rows, notify);
    const { table, roles } = long
      ? await pivot(written, long, times, isCode, context)
      : { table: written, roles: own };
    opened.push(table);
    const { bindings, input } = bind(table, roles, codes, context, shared);

    // Without a device column, the rows are one logger's if their times only rise or only fall.
    const candidate = findDeviceCandidate([
      ...roles.others,
      ...roles.configured.filter((c) => !!c),
    ]);
    const mayBeLogger =
      !roles.device && options.device === undefined && new Set(candidate?.texts).size < 2;
    const readings = long && mayBeLogger ? await firstOf(table.rows('preview'), 1000) : rows;
    const span = mayBeLogger && goOneWay(timesOf(readings, times)) && timesOf(rows, times);
    if (!roles.device && !config) {
      const hint = candidate ? ` If "${candidate.name}" names it, pass --device.` : '';
      notify(
        `No column is the device${span ? '' : ', so rows are judged without history'}.${hint}`,
      );
    }

    const settings = { ...settingsOf(roles, context), dateOrder: times.dateOrder };
    const given = Object.entries(settings).filter(([, value]) => value);
    return {
      input,
      payload: { ...config?.payload, ...Object.fromEntries(given) },
      logger: span ? { path, from: Math.min(...span), to: Math.max(...span) } : undefined,
      isNewestFirst: !long && times.isNewestFirst,
      decimal: bindings.find(({ decimal }) => decimal)?.decimal,
      progress: table.progress ?? (() => (table.format === 'workbook' ? null : bytes.progress())),
      async *read(device) {
        try {
          yield* readRows({ ...context, table, roles, times, bindings, device });
        } finally {
          close();
        }
      },
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** Of merged cells only the first has the value, and the workbook's reader does not say which are merged. */
function noteMergedCells({ device, time }: Roles, rows: TableRow[], notify: Notify): void {
  for (const { name, index } of device ? [device, ...time] : time) {
    if (!rows.some(({ cells }) => isBlank(cells[index]))) continue;
    notify(`Some rows have no "${name}". If its cells are merged, unmerge them and fill in each.`);
  }
}

/** The settings under which the file reads the same without flags. */
function settingsOf({ device, time, tags, isExport }: Roles, context: Context): PayloadSettings {
  const unusual = (name: string | undefined, usual: readonly string[]): string | undefined =>
    name && !isExport && !usual.includes(fold(name)) ? name : undefined;
  return {
    device: unusual(device?.name, USUAL_KEYS.device),
    time: unusual(time.length === 1 ? time[0].name : undefined, USUAL_KEYS.time),
    tags: context.config || tags.size === 0 ? undefined : [...tags.keys()],
    timeZone: context.options.timeZone,
  };
}
