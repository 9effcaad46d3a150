import { timeOfKey } from '../../aws/format.js';
import { FORMAT_VERSION, type Block, type Health, type StoreMessage } from '../../aws/messages.js';
import type { DeviceFactsMessage } from '../../aws/summary-messages.js';
import type { Config } from '../../config/config.js';
import type { Fact } from '../../domain/fact.js';
import { hash53 } from '../../hash.js';
import { received, type FactEvent } from '../../summaries/event.js';
import type { Matcher } from '../../summaries/matcher.js';
import { HEALTH } from '../../summaries/vocabulary.js';

/** An event on its way to the windows. */
export interface MarkedEvent {
  readonly event: FactEvent;
  readonly receivedAt: number;
  /** The same for every copy of the event. */
  readonly mark: number;
}

/** The part of a store message that some subscription wants, if there is any. */
export function wantedFacts(
  message: Pick<StoreMessage, 'blocks' | 'health'>,
  matcher: Matcher,
): DeviceFactsMessage | undefined {
  const isWanted = ({ device, receivedAt }: Block | Health): boolean =>
    device !== null && matcher.covers(device, receivedAt);
  const blocks = message.blocks.filter(isWanted);
  const health = message.health.filter(isWanted);
  if (blocks.length + health.length === 0) return undefined;
  return { v: FORMAT_VERSION, kind: 'device-facts', blocks, health };
}

/** One fact about the device for each value of an accepted reading, and one for each change of health. */
export function deviceEvents(
  config: Config,
  { blocks, health }: DeviceFactsMessage,
): MarkedEvent[] {
  const units = new Map(config.variables.map((v) => [v.name, 'unit' in v ? v.unit : undefined]));
  return [
    ...blocks.flatMap((block) => [...readingEvents(block, units)]),
    ...health.map(healthEvent),
  ];
}

function* readingEvents(
  { source, partition, device, ordinal, receivedAt, variables, readings }: Block,
  units: ReadonlyMap<string, string | undefined>,
): Generator<MarkedEvent> {
  if (device === null) return;
  for (const [row, reading] of readings.entries()) {
    // In observe-only mode a reading is stored although the gate would have rejected it.
    if (reading.flag) continue;
    const time = reading.time === receivedAt ? null : reading.time;
    for (const [column, value] of reading.values.entries()) {
      if (value === null) continue;
      const property = variables[column];
      const fact = { ...about(device), property, value, unit: units.get(property), time };
      const mark = hash53(`${source}/${partition}/${ordinal}/${row}/${column}`);
      yield { event: received(fact, receivedAt, row), receivedAt, mark };
    }
  }
}

/** Health is dated by arrival, since an unreadable message has no time to compare with the device's. */
function healthEvent({ source, device, refusedInARow }: Health): MarkedEvent {
  const value = refusedInARow > 0 ? 'failing' : 'ok';
  const receivedAt = timeOfKey(source);
  const position = Number(source.slice(source.lastIndexOf('-') + 1));
  const fact = { ...about(device), property: HEALTH, value, time: null };
  return { event: received(fact, receivedAt, position), receivedAt, mark: hash53(source) };
}

function about(device: string): Pick<Fact, 'subject' | 'publisher' | 'kind'> {
  return { subject: device, publisher: device, kind: 'scalar' };
}
