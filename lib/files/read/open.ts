import type { Config } from '../../config/config.js';
import type { PayloadSettings } from '../../config/payload.js';
import { USUAL_KEYS } from '../../payloads/samples/fields.js';
import { parseNumber } from '../../payloads/values/numbers.js';
import { fold } from '../../payloads/values/text.js';
import { missingCodes } from '../../payloads/values/values.js';
import { bindConfigured, bindInferred } from './columns/bindings.js';
import { openBytes, type Bytes } from './input/bytes.js';
import { withDecimalMarks } from './columns/decimal.js';
import { openTable } from './formats/detect.js';
import type { ReadingsFile, Row } from './readings-file.js';
import { list, notifyOnce } from './notes.js';
import type { FileOptions } from './options.js';
import { assignRoles, type Roles } from './columns/roles.js';
import { readRows, type ReadPlan } from './rows.js';
import { profileColumns, type ColumnProfile } from './columns/profile.js';
import { timesIn } from './times/times.js';

/**
 * Opens a file of readings in any supported form, and tells `options.onNote` what it inferred.
 * @param path `-` is standard input.
 * @param config Gives the variables to read. Without it they are inferred.
 * @throws WeirError if the file cannot be read, or can be read in more than one way.
 */
export async function openReadings(
  path: string,
  options: FileOptions,
  config?: Config,
): Promise<ReadingsFile> {
  const bytes = await openBytes(path);
  try {
    return await read(bytes, options, config);
  } catch (error) {
    bytes.close();
    throw error;
  }
}

/** The stages, a folder each: input, formats, table, columns and times. `readRows` then streams. */
async function read(bytes: Bytes, options: FileOptions, config?: Config): Promise<ReadingsFile> {
  const notify = notifyOnce(options.onNote);
  const codes = (options.missing ?? []).map((code) =>
    Number.isFinite(parseNumber(code)) ? parseNumber(code) : code,
  );
  const table = await openTable(bytes, options, config, notify);
  const profiles = await profileColumns(table, missingCodes(codes, options.decimal));
  const roles = assignRoles(table, profiles, options, config);

  if (roles.isExport) notify('This is an export, so its partition, score and flag are left out.');
  const { timeZone = config?.payload.timeZone, dateOrder } = options;
  const usualOrder = config?.payload.dateOrder;
  const times = await timesIn(table, roles.time, { timeZone, dateOrder, usualOrder }, notify);
  if (roles.device) notify(`Device: ${roles.device.name}.`);

  const context = { table, roles, codes, notify };
  const { bindings, input } = config
    ? bindConfigured(context, config.variables)
    : bindInferred(context);
  const sources = await withDecimalMarks(table, bindings, options.decimal, notify);
  const plan = { table, roles, times, sources, notify };

  const payload = {
    ...config?.payload,
    ...withoutUndefined({ ...metadataSettings(roles), ...times.settings }),
  };
  return {
    variables: config ? [...config.variables] : bindings.map(({ variable }) => variable),
    configInput: (name, partitions) => ({
      name,
      partitions,
      variables: input,
      ...(Object.keys(payload).length > 0 && { payload }),
    }),
    batches: config ? readRows(plan) : readRowsAndNoteLateFields(plan, profiles.length),
    progress: () => (table.format === 'workbook' ? null : bytes.progress()),
  };
}

/** The device's and the time's columns, where their names are not the usual ones. */
function metadataSettings({ device, time, isExport }: Roles): PayloadSettings {
  const unusual = (
    column: ColumnProfile | undefined,
    usual: readonly string[],
  ): string | undefined =>
    column && !isExport && !usual.includes(fold(column.name)) ? column.name : undefined;
  return {
    device: unusual(device, USUAL_KEYS.device),
    time: unusual(time.length === 1 ? time[0] : undefined, USUAL_KEYS.time),
  };
}

function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

async function* readRowsAndNoteLateFields(
  plan: ReadPlan,
  profiledColumns: number,
): AsyncGenerator<Row[]> {
  yield* readRows(plan);
  const late = plan.table.columns.slice(profiledColumns).map(({ name }) => name);
  if (late.length > 0) {
    plan.notify(
      `Left out, since they first appear far down the file: ${list(late)}. Name them in a configuration.`,
    );
  }
}
