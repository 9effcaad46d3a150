import type { Config } from '../../config/config.js';
import type { PayloadSettings } from '../../config/payload.js';
import { USUAL_KEYS } from '../../payloads/fields.js';
import { parseNumber } from '../../payloads/numbers.js';
import { fold } from '../../payloads/text.js';
import { missingCodes } from '../../payloads/values.js';
import { bindConfigured, bindInferred } from './bindings.js';
import { openBytes, type Bytes } from './bytes.js';
import { withDecimalMarks } from './decimal.js';
import { openTable } from './formats.js';
import type { ReadingsFile, Row } from './readings-file.js';
import { list, sayOnce } from './notes.js';
import type { FileOptions } from './options.js';
import { assignRoles, type Roles } from './roles.js';
import { readRows, type Plan } from './rows.js';
import { survey, type Profile } from './survey.js';
import { timesIn } from './times.js';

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

async function read(bytes: Bytes, options: FileOptions, config?: Config): Promise<ReadingsFile> {
  const say = sayOnce(options.onNote);
  const codes = (options.missing ?? []).map((code) =>
    Number.isFinite(parseNumber(code)) ? parseNumber(code) : code,
  );
  const table = await openTable(bytes, options, config, say);
  const profiles = await survey(table, missingCodes(codes, options.decimal));
  const roles = assignRoles(table, profiles, options, config);

  if (roles.isExport) say('This is an export, so its partition, score and flag are left out.');
  const { timeZone = config?.payload.timeZone, dateOrder } = options;
  const usualOrder = config?.payload.dateOrder;
  const times = await timesIn(table, roles.time, { timeZone, dateOrder, usualOrder }, say);
  if (roles.device) say(`Device: ${roles.device.name}.`);

  const context = { table, roles, codes, say };
  const { bindings, input } = config
    ? bindConfigured(context, config.variables)
    : bindInferred(context);
  const sources = await withDecimalMarks(table, bindings, options.decimal, say);
  const plan = { table, roles, times, sources, say };

  const payload = {
    ...config?.payload,
    ...withoutUndefined({ ...labelSettings(roles), ...times.settings }),
  };
  return {
    variables: config ? [...config.variables] : bindings.map(({ variable }) => variable),
    configInput: (name, partitions) => ({
      name,
      partitions,
      variables: input,
      ...(Object.keys(payload).length > 0 && { payload }),
    }),
    batches: config ? readRows(plan) : noticingNewFields(plan, profiles.length),
    progress: () => (table.format === 'workbook' ? null : bytes.progress()),
  };
}

/** The device's and the time's columns, where their names are not the usual ones. */
function labelSettings({ device, time, isExport }: Roles): PayloadSettings {
  const unusual = (column: Profile | undefined, usual: readonly string[]): string | undefined =>
    column && !isExport && !usual.includes(fold(column.name)) ? column.name : undefined;
  return {
    device: unusual(device, USUAL_KEYS.device),
    time: unusual(time.length === 1 ? time[0] : undefined, USUAL_KEYS.time),
  };
}

function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

async function* noticingNewFields(plan: Plan, surveyed: number): AsyncGenerator<Row[]> {
  yield* readRows(plan);
  const late = plan.table.columns.slice(surveyed).map(({ name }) => name);
  if (late.length > 0) {
    plan.say(
      `Left out, since they first appear far down the file: ${list(late)}. Name them in a configuration.`,
    );
  }
}
