/** The settings that can be changed on a running stack, and the configuration that such changes give. */
import { ConfigError, UsageError } from '../errors.js';
import { parseConfig, type Config } from './config.js';
import { groupsOfType } from './device-types.js';

const PATHS = [
  /^(rules)\.([^.]+)(?:\.([^.]+))?$/,
  /^(variables)\.(.+)\.(min|max|flatline|strict|onlyWhen)$/,
  /^(groups)\.([^.]+)\.(variables)\.(.+)\.(min|max|flatline)$/,
];

type Fields = Readonly<Record<string, unknown>>;

/** @param setting Such as `variables.box.max`. @returns Null if it is not set. */
export function valueOf(config: Config, setting: string): unknown {
  return pathOf(setting).reduce<unknown>(fieldOf, changeable(config)) ?? null;
}

/** @param value Null takes the setting away. @throws ConfigError, as a deployment would. */
export function withSetting(config: Config, setting: string, value: unknown): Config {
  const { type, partitions, payload } = config;
  const [path, before] = [pathOf(setting), changeable(config)];
  if (path[0] !== 'rules' && fieldOf(before[path[0]], path[1]) === undefined)
    throw new ConfigError([`${path[0]}: there is no "${path[1]}"`], 'The change');
  const { groups, ...sections } = withField(before, path, value);
  try {
    const after = parseConfig({
      name: config.weir.name,
      groups,
      deviceTypes: { [type]: { partitions, payload, ...sections } },
    });
    const weir = { ...config.weir, groups: after.weir.groups };
    return {
      ...config,
      variables: after.variables,
      rules: after.rules,
      groups: after.groups,
      weir,
    };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const problems = error.problems.map((line) => line.replace(`deviceTypes.${type}.`, ''));
    throw new ConfigError(problems, 'The change');
  }
}

function pathOf(setting: string): string[] {
  const match = PATHS.map((pattern) => pattern.exec(setting)).find(Boolean);
  if (match) return match.slice(1).filter(Boolean);
  throw new UsageError(
    `"${setting}" cannot be changed on a running stack. These can: rules.NAME and its fields; ` +
      'min, max, flatline, strict and onlyWhen under variables.NAME; and the first three under groups.NAME.variables.NAME.',
  );
}

/** As a user would write it. */
function changeable({ type, rules, variables, weir }: Config): Fields {
  const names = variables.map(({ name }) => name);
  return {
    rules,
    variables: Object.fromEntries(variables.map(({ name, ...settings }) => [name, settings])),
    groups: groupsOfType(weir.groups, type, names),
  };
}

function fieldOf(fields: unknown, name: string): unknown {
  return fields && Object.hasOwn(fields, name) ? (fields as Fields)[name] : undefined;
}

function withField(fields: unknown, [name, ...rest]: readonly string[], value: unknown): Fields {
  const changed = rest.length > 0 ? withField(fieldOf(fields, name), rest, value) : value;
  const all = Object.entries({ ...(fields as Fields), [name]: changed });
  return Object.fromEntries(all.filter(([, kept]) => kept !== null));
}
