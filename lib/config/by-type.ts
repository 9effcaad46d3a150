/** One plain `Config` for each device type, so that most code need know only one. */
import { UsageError } from '../errors.js';
import type { Config, WeirConfig } from './config.js';

export function typeNames({ deviceTypes }: WeirConfig): string[] {
  return deviceTypes.map(({ type }) => type);
}

export function typeConfigs(weir: WeirConfig): Config[] {
  return weir.deviceTypes.map((type) => ({ ...type, weir }));
}

/** @throws UsageError if the stack has no such type. */
export function configOf(weir: WeirConfig, type: string): Config {
  const found = weir.deviceTypes.find((other) => other.type === type);
  if (found) return { ...found, weir };
  throw new UsageError(
    `The device type must be one of ${typeNames(weir).join(', ')}; "${type}" is not.`,
  );
}

/** The configuration of another device type of the same stack. */
export function configOfType(config: Config, type: string): Config {
  return type === config.type ? config : configOf(config.weir, type);
}

/** No two types have a partition of the same name. */
export function typeOfPartition(weir: WeirConfig, partition: unknown): string | undefined {
  return weir.deviceTypes.find((type) => type.partitions.some(({ name }) => name === partition))
    ?.type;
}
