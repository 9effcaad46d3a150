import type { Config } from '../../../../config/config.js';
import { isObject, isScalar } from '../../../payloads/json/json.js';
import { findDeviceCandidate } from '../columns/device.js';
import { named, namesIn } from '../columns/pool.js';
import type { ColumnProfile as Column } from '../columns/profile.js';
import { ROW_QUALITY } from '../columns/quality.js';
import { assignRoles, tagPaths, type Roles } from '../columns/roles.js';
import { list } from '../notes.js';
import type { Context } from '../options.js';
import { looseName } from '../table/column-names.js';
import type { Table } from '../table/table.js';

/** What each column is for in a long table, which has a row for each value. */
export interface LongForm {
  readonly variable: Column;
  readonly value: Column;
  readonly unit?: Column;
  readonly quality?: Column;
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

/** Whether a JSON record is a row of a long table. */
export function isLongRecord(json: unknown): boolean {
  if (!isObject(json) || !Object.values(json).every(isScalar)) return false;
  const keys = Object.keys(json).map(looseName);
  return [VALUE, VARIABLE.concat(VAGUE_VARIABLE)].every((names) =>
    keys.some((key) => names.includes(key)),
  );
}

/** Whether a configuration says how JSON records are laid out, so that no long form is guessed. */
export function describesJson(config?: Config): boolean {
  const { format = 'auto', records, variable, value } = config?.payload ?? {};
  return !['auto', 'json'].includes(format) || (records ?? variable ?? value) !== undefined;
}

/** Undefined for the usual table, which has a row for each reading. */
export function findLongForm(table: Table, all: Column[], context: Context): LongForm | undefined {
  const { options, config, notify } = context;
  if (table.format === 'json' && describesJson(config)) return undefined;
  const columns = all.filter(({ isVariable }) => !isVariable);
  const ignore = namesIn(options.ignore ?? [], columns);
  // A configuration that has `value` as a variable reads the table as it stands.
  const paths = config?.variables.map(({ name, path = name }) => path) ?? [];
  const spokenFor = [...ignore, ...paths, ...tagPaths(config).map(([, path]) => path)]
    .concat(options.device ?? (config?.payload.device || []))
    .map((name) => named(columns, name));
  const free = columns.filter((column) => !spokenFor.includes(column) && !column.isRare);
  const find = (names: readonly string[], kind?: string): Column | undefined =>
    names
      .flatMap((name) => free.filter((column) => looseName(column.name) === name))
      .find((column) => !kind || column.kind === kind);

  const [certain, empty] = [find(VARIABLE, 'text'), find(VARIABLE, 'missing')];
  const variable = certain ?? find(VAGUE_VARIABLE, 'text');
  // Under a folder such as `variable=co2/`, the one column of numbers may have any name.
  const numbers = free.filter(
    (c) => c.kind === 'number' && !c.isAdded && !/time|^ts$|id$/i.test(c.name),
  );
  const only = variable?.isAdded && numbers.length === 1 ? numbers[0] : undefined;
  const value = find(table.layout?.series ? [table.layout.series.value] : VALUE) ?? only;
  if (value && empty && !variable)
    notify(`The column "${empty.name}" is empty, so all values are one variable's.`);
  if (!variable || !value) return undefined;
  const [unit, quality] = [find(UNIT), find([...ROW_QUALITY, 'flag', 'status'])];

  const rest = columns.filter((column) => ![variable, value, unit, quality].includes(column));
  const found = assignRoles(table, rest, {
    ...context,
    options: { ...options, ignore: ignore.filter((name) => named(rest, name)) },
    config: config && { ...config, variables: [] },
  });
  // The other columns are not judged here, so one such as `site` can only mean the device.
  const device = found.device ?? findDeviceCandidate(found.others);
  const others = found.others.filter((column) => column !== device && column.kind !== 'missing');
  const isMeasured = ({ kind, texts }: Column): boolean =>
    kind === 'number' && texts.some((text) => /\D/.test(text));
  const hasVariable = paths.some((path) => named(others, path));
  if (found.isExport || hasVariable || (!certain && others.some(isMeasured))) return undefined;

  notify(
    `Each row is one value of the variable in "${variable.name}". Those of one device and time are joined.`,
  );
  if (others.length > 0) notify(`Left out: ${list(others.map(({ name }) => name))}.`);
  const roles = { ...found, device, id: undefined, marks: new Map(), units: new Map() };
  const ignored = ignore.filter((name) => !named(columns, name));
  return { variable, value, unit, quality, roles, ignored };
}
