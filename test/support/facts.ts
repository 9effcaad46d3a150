import type { Fact } from '../../lib/model/fact.js';
import { parseSummaries } from './summaries-config.js';
import { received, SummaryEngine } from '../../lib/summaries/index.js';

export const NOON = Date.UTC(2026, 0, 5, 12);

export function fact(property: string, value: Fact['value'], rest: Partial<Fact> = {}): Fact {
  return { subject: 'room', property, value, kind: 'scalar', time: null, publisher: 'a', ...rest };
}

/** An engine with one subscription. Each call of `publish` arrives a millisecond after the last. */
export function engineFor(terms: object = {}, settings: object = {}) {
  const subscriptions = [{ subscriber: 'me', entity: '<room>', windowSize: 1000, ...terms }];
  const engine = new SummaryEngine(parseSummaries({ subscriptions, ...settings }));
  let now = NOON;
  const publish = (...facts: Fact[]) => facts.flatMap((f) => engine.publish(received(f, now++, 0)));
  /** The notification, if any, of a window with just these facts. */
  const window = (...facts: Fact[]) => [...publish(...facts), ...engine.closeAll()].at(0);
  return { engine, publish, window };
}

/** The facts of one window's summary. */
export function summarise(facts: Fact[], terms?: object, settings?: object) {
  return engineFor(terms, settings).window(...facts)!.facts;
}

/** Ten events after the paper's figure 1, with its duplicate temperatures and cities. */
export const RICE = (
  [
    ['weather', 'temperature', 15, '°C'],
    ['atlas', 'city', 'Houston'],
    ['campus', 'temperature', 15, '°C'],
    ['meter', 'energyUsage', 5, 'kWh'],
    ['campus', 'city', 'Houston'],
    ['atlas', 'state', 'Texas'],
    ['weather', 'temperature', 15, '°C'],
    ['atlas', 'country', 'UnitedStates'],
    ['atlas', 'city', 'Houston'],
    ['roof', 'temperature', 15, '°C'],
  ] as const
).map(([publisher, property, value, unit]) => ({
  publisher,
  subject: 'Rice_University',
  property,
  value,
  unit,
}));

export const RICE_SUMMARY = {
  temperature: 15,
  energyUsage: 5,
  city: 'Houston',
  state: 'Texas',
  country: 'UnitedStates',
};

/** Facts as an object of values by property. */
export function valuesOf(facts: readonly { property: string; value: unknown }[]) {
  return Object.fromEntries(facts.map(({ property, value }) => [property, value]));
}
