import { readFileSync } from 'node:fs';
import { WeirError } from '../errors.js';
import { configFormat } from '../formats/index.js';
import { LAYER_CONFIG_FILE, RESOURCE_VARIABLES, type Resources } from '../aws/environment.js';
import { openStack, type Stack } from './stack.js';

/**
 * The stack that this function is part of. It works only in the layer, beside the configuration.
 *
 * @param objectTimeout In milliseconds. A call to S3 that hangs must leave time to try again.
 */
export function deployedStack(objectTimeout = 10_000): Stack {
  const config = readFileSync(new URL(LAYER_CONFIG_FILE, import.meta.url), 'utf8');
  const resources = Object.entries(RESOURCE_VARIABLES).map(([resource, variable]) => {
    const value = process.env[variable];
    if (!value) throw new WeirError(`The function's environment lacks ${variable}.`);
    return [resource, value] as const;
  });
  return openStack(
    // The file ships with this code, so it is of the latest version.
    configFormat.read(configFormat.version, JSON.parse(config)),
    Object.fromEntries(resources) as Record<keyof Resources, string>,
    {},
    objectTimeout,
  );
}
