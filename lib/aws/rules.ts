import type { Config } from '../config/config.js';
import type { Envelope } from '../domain/envelope.js';
import { slug, topics } from '../names.js';

/** An IoT rule, which wraps what is published on `filter` in envelopes of one kind. */
export interface Rule extends Pick<Envelope, 'kind' | 'partition'> {
  /** Devices that use Basic Ingest publish to `$aws/rules/<name>/…`, so it must never change. */
  readonly name: string;
  readonly filter: string;
}

/** The rule for Weir's own topic, then one for the fleet's topic if the partition names one. */
export function partitionRules(name: string, partition: { name: string; topic?: string }): Rule[] {
  const rule = (family: string, filter: string): Rule => ({
    name: `weir_${slug(name)}_${family}_${slug(partition.name)}`,
    filter,
    kind: 'readings',
    partition: partition.name,
  });
  const own = rule('readings', topics.readings(name, partition.name, '+'));
  return partition.topic === undefined ? [own] : [own, rule('fleet', partition.topic)];
}

export function sharedRule(name: string, kind: 'facts' | 'subscribe'): Rule {
  return { name: `weir_${slug(name)}_${kind}`, filter: topics[kind](name, '+'), kind };
}

export function allRules({ name, partitions }: Pick<Config, 'name' | 'partitions'>): Rule[] {
  return [
    ...partitions.flatMap((partition) => partitionRules(name, partition)),
    sharedRule(name, 'facts'),
    sharedRule(name, 'subscribe'),
  ];
}
