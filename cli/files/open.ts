import { parseConfig, type Config, type ConfigInput } from '../../lib/config/config.js';
import type { PayloadSettings } from '../../lib/config/payload.js';
import type { Variable } from '../../lib/config/variables.js';
import { WeirError } from '../../lib/errors.js';
import { USUAL_KEYS } from '../../lib/payloads/fields.js';
import { parseNumber } from '../../lib/payloads/numbers.js';
import { fold } from '../../lib/payloads/text.js';
import { missingCodes } from '../../lib/payloads/values.js';
import { openBytes, type Bytes } from './bytes.js';
import { findDecimalMarks } from './decimal.js';
import { openTable } from './formats.js';
import type { ReadingsFile, Row } from './index.js';
import { inferVariables } from './infer.js';
import { list, sayOnce, type Say } from './notes.js';
import type { FileOptions } from './options.js';
import { assignRoles, type Roles } from './roles.js';
import { readRows, type Plan, type Source } from './rows.js';
import { survey, type Profile } from './survey.js';
import type { Table } from './table.js';
import { timesIn } from './times.js';

type Code = number | string;
type Binding = Omit<Source, 'decimal'>;

export async function open(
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
  const codes = (options.missing ?? []).map((code): Code =>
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

  const inferred = config ? undefined : inferVariables(table.name, roles, codes, say);
  const bindings = inferred
    ? bindInferred(inferred)
    : bindConfigured(table, roles, config?.variables ?? [], codes, say);
  const sources = await withDecimalMarks(table, bindings, options, say);
  const plan = { table, roles, times, sources, say };

  const payload = withoutUndefined({
    ...config?.payload,
    ...labelSettings(roles),
    ...withoutUndefined(times.settings),
  });
  const variables = inferred
    ? [...inferred].map(([{ name }, input]) => [name, input] as const)
    : bindings.map(({ variable: { name, ...input } }) => [name, input] as const);
  return {
    variables: config ? [...config.variables] : bindings.map(({ variable }) => variable),
    configInput: (name, partitions) => ({
      name,
      partitions,
      variables: Object.fromEntries(variables),
      ...(Object.keys(payload).length > 0 && { payload }),
    }),
    batches: config ? readRows(plan) : noticingNewFields(plan, profiles.length),
    progress: () => (table.format === 'workbook' ? null : bytes.progress()),
  };
}

/** The order is the configuration's own, in which JavaScript puts names such as "2" first. */
function bindInferred(inferred: Map<Profile, ConfigInput['variables'][string]>): Binding[] {
  const columns = new Map([...inferred.keys()].map((column) => [column.name, column]));
  const variables = Object.fromEntries([...inferred].map(([{ name }, input]) => [name, input]));
  const config = parseConfig({ name: 'file', partitions: ['file'], variables });
  return config.variables.map((variable) => ({ variable, column: columns.get(variable.name) }));
}

function bindConfigured(
  table: Table,
  roles: Roles,
  variables: readonly Variable[],
  codes: readonly Code[],
  say: Say,
): Binding[] {
  const bindings = variables.map((variable, index) => ({
    variable: { ...variable, missing: [...variable.missing, ...codes] },
    column: roles.configured?.[index],
  }));
  const absent = bindings
    .filter(({ column }) => !column || column.cells.length === 0)
    .map(({ variable }) => variable.name);
  const unused = list(
    roles.others.filter(({ kind }) => kind !== 'missing').map(({ name }) => name),
  );
  if (absent.length === variables.length && (unused || bindings.every(({ column }) => !column))) {
    throw new WeirError(
      `${table.name} has none of the configured variables (${list(absent)}). Its columns are ${unused || 'all taken or empty'}.`,
    );
  }
  if (absent.length > 0) say(`No values were found for ${list(absent)}.`);
  if (unused && table.format !== 'json') say(`Not in the configuration, and left out: ${unused}.`);
  return bindings;
}

async function withDecimalMarks(
  table: Table,
  bindings: readonly Binding[],
  { decimal }: FileOptions,
  say: Say,
): Promise<Source[]> {
  if (decimal) return bindings.map((binding) => ({ ...binding, decimal }));
  const numeric = bindings.flatMap(({ variable, column }) =>
    variable.type === 'numeric' && column ? [column] : [],
  );
  const marks = await findDecimalMarks(table, numeric);
  if ([...marks.values()].includes(',')) say('Numbers have a decimal comma.');
  return bindings.map((binding) => ({
    ...binding,
    decimal: binding.column && marks.get(binding.column),
  }));
}

/** The device's and the time's columns, where their names are not the usual ones. */
function labelSettings({ device, time, isExport }: Roles): PayloadSettings {
  const unusual = (column: Profile | undefined, usual: readonly string[]): string | undefined =>
    column && !isExport && !usual.includes(fold(column.name)) ? column.name : undefined;
  return withoutUndefined({
    device: unusual(device, USUAL_KEYS.device),
    time: unusual(time.length === 1 ? time[0] : undefined, USUAL_KEYS.time),
  });
}

function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

async function* noticingNewFields(plan: Plan, surveyed: number): AsyncGenerator<Row[]> {
  yield* readRows(plan);
  const late = plan.table.columns.slice(surveyed).map(({ name }) => name);
  if (late.length > 0)
    plan.say(
      `Left out, since they first appear far down the file: ${list(late)}. Name them in a configuration.`,
    );
}
