import type { WeirConfig } from '../config/config.js';
import { slug } from '../names.js';

/** The names of a Weir's IoT policies. Certificates are attached to them, so they must never change. */
export const policyNames = {
  device: (name: string, partition: string): string =>
    `weir_${slug(name)}_device_${slug(partition)}`,
  publisher: (name: string): string => `weir_${slug(name)}_publisher`,
  subscriber: (name: string): string => `weir_${slug(name)}_subscriber`,
};

export function allPolicyNames({ name, deviceTypes }: WeirConfig): string[] {
  const partitions = deviceTypes.flatMap((type) => type.partitions);
  return [
    ...partitions.map((partition) => policyNames.device(name, partition.name)),
    policyNames.publisher(name),
    policyNames.subscriber(name),
  ];
}
