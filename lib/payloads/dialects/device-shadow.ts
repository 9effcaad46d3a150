import { isObject, type JsonObject } from '../json/json.js';
import { flatten } from '../samples/sample.js';
import type { Dialect } from './dialect.js';

/**
 * An update to an AWS IoT device shadow, or the shadow's document after one.
 * Only `reported` is read, because `desired` holds settings and not measurements.
 */
export const deviceShadow: Dialect = {
  valuePaths: ['state.reported', 'current.state.reported'],

  recognises(json): json is JsonObject {
    const state = isObject(json) ? stateOf(json) : undefined;
    return state !== undefined && ('reported' in state || 'desired' in state);
  },

  samples(shadow) {
    const reported = stateOf(shadow)?.reported;
    const fields = flatten(isObject(reported) ? reported : {});
    const hasOwnTime = fields.has('time') || fields.has('timestamp');
    const time = hasOwnTime ? undefined : (shadow.timestamp ?? shadow.time);
    return [{ root: shadow, fields, time }];
  },
};

function stateOf(shadow: JsonObject): JsonObject | undefined {
  const state = isObject(shadow.current) ? shadow.current.state : shadow.state;
  return isObject(state) ? state : undefined;
}
