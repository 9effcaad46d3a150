/** The values of `payload.format`. */
export const FORMAT_NAMES = [
  'auto',
  'json',
  'senml',
  'ngsi',
  'shadow',
  'tasmota',
  'lorawan',
  'home-assistant',
  'sitewise',
  'influx',
  'cbor',
  'sparkplug',
] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

/** How every Sparkplug B topic starts. */
export const SPARKPLUG_NAMESPACE = 'spBv1.0/';
