import { deviceShadow } from './device-shadow.js';
import { ngsi } from './ngsi.js';
import { plainJson } from './plain-json.js';
import { DialectRegistry } from './registry.js';
import { senml } from './senml.js';
import { statement } from './statement.js';
import { tasmota } from './tasmota.js';
import { thingsStack } from './things-stack.js';
import { weir } from './weir.js';
import { wrappedList } from './wrapped-list.js';

/** The dialects by name, in the order in which they are tried. `json` takes any object, so is last. */
export const DIALECTS = new DialectRegistry({
  weir,
  senml,
  list: wrappedList,
  'things-stack': thingsStack,
  shadow: deviceShadow,
  ngsi,
  statement,
  tasmota,
  json: plainJson,
});
