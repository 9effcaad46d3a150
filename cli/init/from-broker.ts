import type { FleetInput } from '../../lib/config/config.js';
import { propose, type Proposal } from '../../lib/ingest/discovery/index.js';
import { WeirError } from '../../lib/errors.js';
import { count, counted, note, table } from '../terminal.js';
import type { Broker } from './broker.js';
import { listen, type Listening } from './listen.js';

/** Topics with unread messages that are shown, of however many there are. */
const LISTED_TOPICS = 10;

/**
 * Listens, proposes device types, and says on standard error how well they fit what was heard.
 * @param partitions What follows a type's name in those of its partitions.
 */
export async function fromBroker(
  broker: Broker,
  listening: Listening,
  partitions: readonly string[],
): Promise<Pick<FleetInput, 'deviceTypes' | 'payload'>> {
  const heard = await listen(broker, listening);
  const proposal = propose(heard, partitions);
  const { types, ignored } = proposal;
  for (const line of describe(proposal, heard.length)) note(line);
  if (types.length === 0) {
    throw new WeirError(
      'No readings were heard. Try another --topic, or listen for longer with --seconds.',
    );
  }
  return {
    deviceTypes: Object.fromEntries(types.map(({ name, input }) => [name, input])),
    ...(ignored.length > 0 && { payload: { ignoreTopics: ignored.map(({ filter }) => filter) } }),
  };
}

function* describe({ types, ignored, counts, unread }: Proposal, heard: number): Generator<string> {
  for (const { name, templates, devices, input, leftOut } of types) {
    const variables = Object.entries(input.variables).map(([variable, settings]) => {
      const remarks = ['unit' in settings && settings.unit, settings.type].filter(Boolean);
      return remarks.length > 0 ? `${variable} (${remarks.join(', ')})` : variable;
    });
    yield `${name}: ${counted(devices, 'device')} on ${templates.join(', ')}`;
    yield `  Variables: ${variables.join(', ')}.`;
    const { gateways = [] } = input.payload ?? {};
    if (gateways.length > 0)
      yield `  Gateways, which may speak for any device: ${gateways.join(', ')}.`;
    if (leftOut.length > 0) yield `  Left out: ${leftOut.join(', ')}.`;
  }
  const ignoredRows = ignored.map(({ filter, purpose }) => [filter, purpose]);
  if (ignored.length > 0) yield* table(['ignored', 'as'], ignoredRows).split('\n');
  const rest = heard - counts.housekeeping;
  const share = Math.floor((1000 * counts.read) / (rest || 1)) / 10;
  yield `Of ${counted(heard, 'message')}, ${count(counts.housekeeping)} ${counts.housekeeping === 1 ? 'is' : 'are'} housekeeping. Of the other ${count(rest)}, ${count(counts.read)} (${share}%) would be read.`;
  for (const { topic, messages, problem } of unread.slice(0, LISTED_TOPICS)) {
    yield `  ${count(messages)} on ${topic} would not: ${problem}.`;
  }
  if (unread.length > LISTED_TOPICS)
    yield `  Nor would some on ${counted(unread.length - LISTED_TOPICS, 'more topic')}.`;
}
