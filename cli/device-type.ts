import { configOfType, typeNames } from '../lib/config/by-type.js';
import type { Config } from '../lib/config/config.js';
import { alternatives } from '../lib/model/wording.js';
import { UsageError } from '../lib/errors.js';
import { checkKnown } from './options.js';

/** For a command that works on one device type, and for one that otherwise covers them all. */
export const TYPE = { '--type <name>': 'the device type, where there are several' };
export const TYPE_FILTER = { '--type <name>': 'only this device type (default: all)' };

interface TypeFlags {
  readonly type?: string;
}

/** The device types that a command covers: the one that `--type` names, or else all. */
export function chosenTypes(config: Config, { type }: TypeFlags): string[] {
  checkKnown('--type', type, typeNames(config.weir));
  return type === undefined ? typeNames(config.weir) : [type];
}

/** The configuration of the type that `--type` names, or of the only one. */
export function chosenType(config: Config, flags: TypeFlags): Config {
  const types = chosenTypes(config, flags);
  if (types.length === 1) return configOfType(config, types[0]);
  throw new UsageError(
    `${config.weir.name} has several device types. Add --type ${alternatives(types)}.`,
  );
}
