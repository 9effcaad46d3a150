import type { Config } from '../../config/config.js';
import type { Fact } from '../../model/fact.js';
import type { Health, DeviceFactsMessage } from '../../model/messages.js';
import { unitIn, unitsOf, type Units } from '../../model/units/recorded.js';
import { hash53 } from '../../hash.js';
import { SUMMARY_LIMITS } from '../../limits.js';
import { SECOND } from '../../time.js';
import type { OutgoingReading } from '../../model/stored-reading.js';
import { DEFAULT_TYPE } from '../../names.js';
import { timeOfKey } from '../../formats/keys.js';
import { received, type IdentifiedEvent } from '../../summaries/event.js';
import type { Matcher } from '../../summaries/matcher.js';
import { ALARMS, HEALTH } from '../../summaries/vocabulary.js';

/** The part of a store message that some subscription wants, if there is any. */
export function wantedFacts(
  message: Omit<DeviceFactsMessage, 'kind'>,
  matcher: Matcher,
): DeviceFactsMessage | undefined {
  const isWanted = ({ device, receivedAt }: OutgoingReading | Health): boolean =>
    device !== null && matcher.covers(device, receivedAt);
  const readings = withLatestChanges(message.readings.filter(isWanted));
  const health = message.health.filter(isWanted);
  if (readings.length + health.length === 0) return undefined;
  return { kind: 'device-facts', deviceType: message.deviceType, readings, health };
}

/**
 * An edit can change a year's values, and a summary is of the present. So only each variable's newest
 * change is told. An older one only takes back its value, if an open window may have that.
 */
function withLatestChanges(readings: readonly OutgoingReading[]): OutgoingReading[] {
  const changes = readings.filter(({ amends }) => amends).sort((a, b) => a.time - b.time);
  const latest = new Map(
    changes.map((own) => [JSON.stringify([own.device, Object.keys(own.values)]), own]),
  );
  const newest = new Set(latest.values());
  const since = Date.now() - SUMMARY_LIMITS.maxWait * SECOND;
  return readings.flatMap((reading) => {
    if (!reading.amends || newest.has(reading)) return reading;
    const values = Object.fromEntries(Object.keys(reading.values).map((name) => [name, null]));
    return reading.receivedAt >= since ? { ...reading, values } : [];
  });
}

/** One fact about the device for each stored value that is not bad, and one for each change of health. A changed value first takes back the old one. */
export function deviceEvents(
  config: Config,
  { deviceType = DEFAULT_TYPE, readings, health }: DeviceFactsMessage,
): IdentifiedEvent[] {
  const { variables = [] } = config.weir.deviceTypes.find(({ type }) => type === deviceType) ?? {};
  const units = unitsOf(variables);
  return [
    ...readings.flatMap((reading) => readingEvents(reading, reading.units ?? units)),
    ...health.flatMap(healthEvents),
  ];
}

function readingEvents(reading: OutgoingReading, units: Units | undefined): IdentifiedEvent[] {
  const { key, device, receivedAt, index, values, marks, flag, amends, revision = 0 } = reading;
  if (device === null) return [];
  const time = reading.time === receivedAt ? null : reading.time;
  return Object.entries(values).flatMap(([property, value]) => {
    const quality = marks?.find(({ variable }) => variable === property)?.quality;
    const fact = {
      ...aboutDevice(device),
      property,
      value: value ?? false,
      unit: unitIn({ units }, property),
      time,
    };
    const event = received(quality === 'suspect' ? { ...fact, quality } : fact, receivedAt, index);
    // A changed value has the time of the one that it replaces, and must count as newer.
    const revised = { ...event, order: event.order + revision };
    const id = `${key}/${property}`;
    const events: IdentifiedEvent[] = [];
    if (amends) {
      const retraction = { ...revised, retracts: true };
      events.push({ event: retraction, receivedAt, fingerprint: hash53(`${id}/retracts`) });
    }
    // In observe-only mode a reading is stored with a flag, although the gate would have rejected it.
    if (value !== null && quality !== 'bad' && !flag)
      events.push({ event: revised, receivedAt, fingerprint: hash53(id) });
    return events;
  });
}

/** Health is dated by arrival, since an unreadable message has no time to compare with the device's. */
function healthEvents({
  source,
  device,
  refusedInARow,
  incidents = 0,
  alarms,
}: Health): IdentifiedEvent[] {
  const receivedAt = timeOfKey(source);
  const position = Number(source.slice(source.lastIndexOf('-') + 1));
  const eventOf = (property: string, value: string, id: string): IdentifiedEvent => ({
    event: received({ ...aboutDevice(device), property, value, time: null }, receivedAt, position),
    receivedAt,
    fingerprint: hash53(id),
  });
  return [
    ...(alarms === undefined ? [] : [eventOf(ALARMS, alarms || 'none', `${source}/${ALARMS}`)]),
    eventOf(HEALTH, refusedInARow + incidents > 0 ? 'failing' : 'ok', source),
  ];
}

/** A device is both the subject and the publisher of its own values. */
export function aboutDevice(device: string): Pick<Fact, 'subject' | 'publisher' | 'kind'> {
  return { subject: device, publisher: device, kind: 'scalar' };
}
