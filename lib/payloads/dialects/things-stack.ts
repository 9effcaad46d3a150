import { isObject, type JsonObject } from '../json/json.js';
import { flatten, valueAt } from '../samples/sample.js';
import type { Dialect } from './dialect.js';

const VALUES_PATH = 'uplink_message.decoded_payload';

type Uplink = JsonObject & { readonly end_device_ids: JsonObject };

/** A LoRaWAN uplink from The Things Stack. Its radio metadata is not among the values. */
export const thingsStack: Dialect<Uplink> = {
  valuePaths: [VALUES_PATH],

  recognises: (json): json is Uplink => isObject(json) && isObject(json.end_device_ids),

  samples(uplink) {
    const values = valueAt(uplink, VALUES_PATH);
    return [
      {
        root: uplink,
        fields: flatten(isObject(values) ? values : {}),
        device: uplink.end_device_ids.device_id ?? uplink.end_device_ids.dev_eui,
        time: uplink.received_at ?? valueAt(uplink, 'uplink_message.received_at'),
      },
    ];
  },
};
