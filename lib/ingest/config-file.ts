import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import iconv from 'iconv-lite';
import { parseConfig, type Config, type FleetInput } from '../config/config.js';
import { withDecoderBundled } from './decoder/bundle.js';
import { encodingOf } from './encoding.js';
import { messageOf, WeirError } from '../errors.js';

export const DEFAULT_CONFIG_PATH = 'weir.config.json';

/**
 * Reads and checks a configuration file, giving it both as written and with defaults filled in.
 * In both, a decoder's code takes the place of its path.
 */
export function readConfigFile(path = DEFAULT_CONFIG_PATH): LoadedConfig {
  return loadConfig(
    readJson(path, 'Write one with `weir init FILE`, or name another') as FleetInput,
    path,
    dirname(path),
  );
}

interface LoadedConfig {
  readonly input: FleetInput;
  readonly config: Config;
}

/**
 * Checks a configuration, and bundles the decoder of each device type that has one.
 *
 * @param source Names it in an error.
 * @param folder What a decoder's relative path starts from.
 */
export function loadConfig(written: FleetInput, source?: string, folder = '.'): LoadedConfig {
  parseConfig(written, source);
  const input = { ...withDecoderBundled(written, folder) };
  if (input.deviceTypes) {
    input.deviceTypes = Object.fromEntries(
      Object.entries(input.deviceTypes).map(([type, own]) => [
        type,
        withDecoderBundled(own, folder),
      ]),
    );
  }
  return { input, config: parseConfig(input, source) };
}

/** @param hint For a file that does not exist. */
export function readJson(path: string, hint: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new WeirError(
      (error as NodeJS.ErrnoException).code === 'ENOENT'
        ? `${path} does not exist. ${hint}.`
        : `${path} cannot be read: ${messageOf(error)}`,
    );
  }
  try {
    return JSON.parse(iconv.decode(bytes, encodingOf(bytes)));
  } catch (error) {
    throw new WeirError(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}
