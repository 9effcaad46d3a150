import type { WeirConfig } from '../config/config.js';
import { topicsOf, type Partition } from '../config/partitions.js';
import type { Envelope } from '../model/envelope.js';
import { shortHash } from '../hash.js';
import { DEFAULT_TYPE, queues, slug, topics, typeField } from '../names.js';
import { filterOf } from '../topic-filter.js';

/** An IoT rule, which wraps what is published on `filter` in envelopes of one kind. */
export interface Rule extends Pick<Envelope, 'kind' | 'partition' | 'deviceType'> {
  /** Devices that use Basic Ingest publish to `$aws/rules/<name>/…`, so it must never change. */
  readonly name: string;
  readonly filter: string;
}

/**
 * The rule for Weir's own topic, then one for each of the fleet's. Those after the first are named
 * after their filters, so adding or removing one renames no other.
 */
export function partitionRules(
  name: string,
  partition: Pick<Partition, 'name' | 'topic' | 'moreTopics'>,
  type = DEFAULT_TYPE,
): Rule[] {
  const rule = (family: string, filter: string): Rule => ({
    name: `weir_${slug(name)}_${family}_${slug(partition.name)}`,
    filter,
    kind: 'readings',
    partition: partition.name,
    ...typeField(type),
  });
  const own = rule('readings', topics.readings(name, partition.name, '+'));
  const fleet = topicsOf(partition)
    .map(filterOf)
    .map((filter, index) => rule(index === 0 ? 'fleet' : `fleet${shortHash(filter, 8)}`, filter));
  return [own, ...fleet];
}

export function sharedRule(name: string, kind: 'facts' | 'subscribe'): Rule {
  return { name: `weir_${slug(name)}_${kind}`, filter: topics[kind](name, '+'), kind };
}

/** The name of the queue that a rule sends to. */
export function queueOfRule(name: string, { kind, partition = '' }: Rule): string {
  return kind === 'readings' ? queues.inbox(name, partition) : queues.shared(name, kind);
}

export function allRules({ name, deviceTypes }: WeirConfig): Rule[] {
  return [
    ...deviceTypes.flatMap(({ type, partitions }) =>
      partitions.flatMap((partition) => partitionRules(name, partition, type)),
    ),
    sharedRule(name, 'facts'),
    sharedRule(name, 'subscribe'),
  ];
}
