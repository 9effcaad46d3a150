import { isObject, valueAt, type JsonObject } from '../json/json.js';
import { flatten } from '../samples/flatten.js';
import { withUnit } from '../values/quantity.js';
import type { Dialect } from './dialect.js';

type State = JsonObject & { readonly entity_id: string };

/** Where a `state_changed` event has the state, from the event stream and the WebSocket API. */
const STATE_IN_EVENT = ['event_data.new_state', 'data.new_state', 'event.data.new_state'];

/**
 * A Home Assistant state, alone or in an event. The entity `sensor.hall_humidity` gives the device
 * `hall` its `humidity`, so that the entities of one room are judged together.
 */
export const homeAssistant: Dialect = {
  recognises: (json): json is JsonObject => stateIn(json) !== undefined,

  samples(json, { isVariableKey }) {
    // A variable called `state` means that the user wants these messages read as plain JSON.
    if (isVariableKey?.('state')) return undefined;
    const state = stateIn(json) as State;
    const entity = state.entity_id;
    const { device_class: kind, unit_of_measurement: unit } = isObject(state.attributes)
      ? state.attributes
      : ({} as JsonObject);
    const words = entity.slice(entity.indexOf('.') + 1).split('_');
    const endings = words.map((_, index) => words.slice(index).join('_'));
    const kinds = typeof kind === 'string' ? [kind] : [];
    const name =
      [entity, ...endings, ...kinds].find((key) => isVariableKey?.(key)) ?? kinds[0] ?? endings[0];
    const owner = words.slice(0, Math.max(0, endings.indexOf(name))).join('_');

    const value = withUnit(state.state, unit);
    return [
      {
        root: { ...json, ...state, state: value },
        fields: flatten(isObject(state.attributes) ? state.attributes : {}).set(name, value),
        valuesAt: ['attributes'],
        device: owner || entity,
        isDeviceGuessed: true,
        time: state.last_reported ?? state.last_updated ?? state.last_changed,
        id: null,
      },
    ];
  },
};

function stateIn(json: unknown): State | undefined {
  if (isState(json)) return json;
  if (!isObject(json) || !('event_type' in json || 'event' in json)) return undefined;
  return STATE_IN_EVENT.map((path) => valueAt(json, path)).find(isState);
}

function isState(json: unknown): json is State {
  if (!isObject(json) || typeof json.entity_id !== 'string' || !('state' in json)) return false;
  return /^\w{1,64}\.\w{1,190}$/.test(json.entity_id);
}
