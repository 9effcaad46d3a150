import { groupBy } from '../../collections.js';
import { typeConfigs } from '../../config/by-type.js';
import { queues } from '../../names.js';
import type { QueuedMessage, Stage } from '../batch.js';
import { gateStage, type GateServices } from './stage.js';

/** Gives each message to the gate of its inbox's device type, which is set up on first use. */
export function gateByType(services: GateServices & { ofType(type: string): GateServices }): Stage {
  const typeOfInbox = new Map(
    typeConfigs(services.config).flatMap(({ name, type, partitions }) =>
      partitions.map((partition) => [queues.inbox(name, partition.name), type] as const),
    ),
  );
  const gates = new Map<string, Stage>();

  return async (messages, invocation) => {
    const done: QueuedMessage[] = [];
    for (const [type, own] of groupBy(messages, ({ queue }) => typeOfInbox.get(queue))) {
      if (type === undefined) throw new Error(`No device type has the inbox ${own[0].queue}.`);
      const gate = gates.get(type) ?? gateStage(services.ofType(type));
      gates.set(type, gate);
      done.push(...(await gate(own, invocation)));
    }
    return done;
  };
}
