import type { Config } from '../../../config/config.js';
import { isObject, isScalar } from '../../../payloads/json/json.js';
import { findDeviceCandidate } from '../columns/device.js';
import { named, namesIn } from '../columns/pool.js';
import type { ColumnProfile } from '../columns/profile.js';
import { assignRoles, tagPaths, type Roles } from '../columns/roles.js';
import type { ReadOptions } from '../options.js';
import { looseName } from '../table/column-names.js';
import type { Table } from '../table/table.js';

/** What each column is for in a long table, which has a row for each value. */
export interface LongForm {
  readonly variable: ColumnProfile;
  readonly value: ColumnProfile;
  readonly unit?: ColumnProfile;
  readonly quality?: ColumnProfile;
  readonly roles: Roles;
  /** What `--ignore` names that is no column, and so should be a variable. */
  readonly ignored: readonly string[];
}

// Each list has the likeliest first, spelt as `looseName` gives it.
const VARIABLE = [
  ...['variable', 'variablename', 'var', 'parameter', 'parametername', 'param', 'metric'],
  ...['metricname', 'measurename', 'field', 'measurement', 'measure', 'quantity', 'property'],
  ...['attribute', 'signal', 'tagname'],
];
/** These name the variable only where no other column holds measurements. */
const VAGUE_VARIABLE = ['sensortype', 'type', 'key', 'tag', 'channel', 'name', 'sensor'];
const VALUE = ['value', 'val', 'measurevalue', 'measurevalue::double', 'reading', 'result'];
const UNIT = ['unit', 'units', 'uom', 'unitofmeasurement'];
const QUALITY = [
  'quality',
  'qualitycode',
  'qualityflag',
  'qc',
  'qcflag',
  'qartod',
  'flag',
  'status',
];

/** Whether a JSON record is a row of a long table. */
export function isLongRecord(json: unknown): boolean {
  if (!isObject(json) || !Object.values(json).every(isScalar)) return false;
  const keys = Object.keys(json);
  const has = (names: readonly string[]): boolean =>
    keys.some((key) => names.includes(looseName(key)));
  return has(VALUE) && (has(VARIABLE) || has(VAGUE_VARIABLE));
}

/** Whether a configuration says how JSON records are laid out, so that no long form is guessed. */
export function describesJson(config?: Config): boolean {
  const { format = 'auto', records, variable, value } = config?.payload ?? {};
  return !['auto', 'json'].includes(format) || (records ?? variable ?? value) !== undefined;
}

/** The column that would make a table long, were it not empty. */
export function findEmptyVariable({ others }: Roles): ColumnProfile | undefined {
  const isAmong = (names: readonly string[], { name }: ColumnProfile): boolean =>
    names.includes(looseName(name));
  if (!others.some((column) => isAmong(VALUE, column))) return undefined;
  return others.find((column) => column.kind === 'missing' && isAmong(VARIABLE, column));
}

/** Undefined for the usual table, which has a row for each reading. */
export function findLongForm(
  table: Table,
  profiles: readonly ColumnProfile[],
  options: ReadOptions,
  config?: Config,
): LongForm | undefined {
  if (table.format === 'json' && describesJson(config)) return undefined;
  const columns = profiles.filter(({ isVariable }) => !isVariable);
  const ignore = (options.ignore ?? []).flatMap((text) => namesIn(text, columns));
  // A configuration that has `value` as a variable reads the table as it stands.
  const spokenFor = [
    ...ignore,
    options.device ?? config?.payload.device,
    ...tagPaths(config).map(([, path]) => path),
    ...(config?.variables.map(({ name, path = name }) => path) ?? []),
  ].map((name) => name && named(columns, name));
  const free = columns.filter((column) => !spokenFor.includes(column) && !column.isRare);
  const find = (names: readonly string[], among = free): ColumnProfile | undefined =>
    names.flatMap((name) => among.filter((column) => looseName(column.name) === name)).at(0);

  const texts = free.filter(({ kind }) => kind === 'text');
  const certain = find(VARIABLE, texts);
  const [variable, value] = [certain ?? find(VAGUE_VARIABLE, texts), find(VALUE)];
  if (!variable || !value) return undefined;
  const [unit, quality] = [find(UNIT), find(QUALITY)];

  const rest = columns.filter((column) => ![variable, value, unit, quality].includes(column));
  const roles = assignRoles(
    table,
    rest,
    { ...options, ignore: ignore.filter((name) => named(rest, name)) },
    config && { ...config, variables: [] },
  );
  // The other columns are not judged here, so one such as `site` can only mean the device.
  const device = roles.device ?? findDeviceCandidate(roles.others);
  const others = roles.others.filter((column) => column !== device);
  const isMeasured = ({ kind, texts }: ColumnProfile): boolean =>
    kind === 'number' && !texts.every((text) => /^\d+$/.test(text));
  const hasVariable = config?.variables.some(({ name, path = name }) => named(others, path));
  if (roles.isExport || hasVariable || (!certain && others.some(isMeasured))) return undefined;
  return {
    variable,
    value,
    unit,
    quality,
    roles: { ...roles, device, others, id: undefined },
    ignored: ignore.filter((name) => !named(columns, name)),
  };
}
