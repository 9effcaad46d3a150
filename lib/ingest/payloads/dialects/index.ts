import { isMost } from '../../../collections.js';
import type { PayloadSettings } from '../../../config/payload.js';
import type { FormatName } from '../../../config/payload-formats.js';
import { deviceShadow } from './device-shadow.js';
import type { Dialect } from './dialect.js';
import { homeAssistant } from './home-assistant.js';
import { lorawan } from './lorawan.js';
import { anyNgsiEntity, ngsi, orionNotification } from './ngsi.js';
import { plainJson } from './plain-json.js';
import { recordsAt } from './records.js';
import { DialectRegistry } from './registry.js';
import { senml } from './senml.js';
import { siteWiseEntries, siteWiseValue } from './sitewise.js';
import { statement } from './statement.js';
import { tasmota } from './tasmota.js';
import { telegraf, telegrafBatch } from './telegraf.js';
import { wrappedList } from './wrapped-list.js';

type Dialects = readonly Dialect<unknown>[];

/** In the order in which they are tried. `plainJson` takes any object, so is last. */
const ALL: Dialects = [
  senml,
  orionNotification,
  telegrafBatch,
  siteWiseEntries,
  wrappedList,
  lorawan,
  deviceShadow,
  homeAssistant,
  siteWiseValue,
  telegraf,
  ngsi,
  statement,
  tasmota,
  plainJson,
];

/** The dialects that each `payload.format` tries. Naming a format rules out every other guess. */
const BY_FORMAT: Record<FormatName, Dialects> = {
  auto: ALL,
  json: [wrappedList, plainJson],
  senml: [senml],
  ngsi: [orionNotification, wrappedList, anyNgsiEntity],
  shadow: [deviceShadow],
  tasmota: [tasmota, plainJson],
  lorawan: [wrappedList, lorawan],
  'home-assistant': [homeAssistant],
  sitewise: [siteWiseEntries, siteWiseValue],
  influx: [telegrafBatch, telegraf],
  cbor: ALL,
  sparkplug: [plainJson],
};

/** The dialects that a configuration reads. What a user's decoder returns is plain JSON. */
export function dialectsFor({
  format = 'auto',
  records,
  decoder,
}: PayloadSettings): DialectRegistry {
  return new DialectRegistry([
    ...(records === undefined ? [] : [recordsAt(records)]),
    ...BY_FORMAT[format],
    ...(decoder === undefined ? [] : [plainJson]),
  ]);
}

/** Every dialect, for input that no configuration describes. */
export const DIALECTS = dialectsFor({});

/** The formats that a document can be told to be in, each with the dialects that give it away. */
const EVIDENT_FORMATS: readonly [FormatName, ...Dialects][] = [
  ['senml', senml],
  ['influx', telegraf, telegrafBatch],
  ['sitewise', siteWiseEntries, siteWiseValue],
  ['lorawan', lorawan],
  ['shadow', deviceShadow],
  ['home-assistant', homeAssistant],
  ['ngsi', ngsi, orionNotification],
];

/** The format of most of the documents, or undefined for plain JSON. */
export function formatOf(documents: readonly unknown[]): FormatName | undefined {
  return EVIDENT_FORMATS.find(([, ...dialects]) =>
    isMost(documents, (json) => dialects.some((dialect) => dialect.recognises(json))),
  )?.[0];
}
