/**
 * LoRaWAN uplinks, as each network server wraps them. Radio metadata is not among the values. Joins,
 * acknowledgements and the server's other events are housekeeping, as are uplinks on port 0.
 */
import { isObject, parseJson, valueAt, type JsonObject } from '../json/json.js';
import { Problem } from '../problem.js';
import { flatten } from '../samples/flatten.js';
import type { Sample } from '../samples/sample.js';
import type { Dialect } from './dialect.js';

/** The paths of an uplink's parts. Of several, the first that has a value counts. */
interface Server {
  recognises(json: JsonObject): boolean;
  readonly device: readonly string[];
  readonly time: readonly string[];
  /** What the server's own codec made of the bytes. */
  readonly values: readonly string[];
  /** The bytes, in base64. */
  readonly bytes: string;
  readonly port: string;
  /** For a server that may put the values at the top level: its own keys there. */
  readonly ownKeys?: RegExp;
}

const THINGS_STACK: Server = {
  recognises: (json) => isObject(json.end_device_ids),
  device: ['end_device_ids.device_id', 'end_device_ids.dev_eui'],
  time: ['received_at', 'uplink_message.received_at'],
  values: ['uplink_message.decoded_payload'],
  bytes: 'uplink_message.frm_payload',
  port: 'uplink_message.f_port',
};

const CHIRPSTACK_4: Server = {
  recognises: ({ deviceInfo }) => isObject(deviceInfo) && 'devEui' in deviceInfo,
  device: ['deviceInfo.devEui'],
  time: ['time', 'rxInfo[0].gwTime', 'rxInfo[0].nsTime'],
  values: ['object'],
  bytes: 'data',
  port: 'fPort',
};

/** Any of these beside `devEUI` tells ChirpStack 3. A log of its messages may keep only a few. */
const CHIRPSTACK_3_SIGNS =
  'applicationID rxInfo txInfo fCnt object objectJSON margin acknowledged _topic'.split(' ');

/** The other keys of its uplinks and events. One that starts with `_` was added by a logger. */
const CHIRPSTACK_3_KEYS = [
  'adr|dr|fCnt|fPort|data|object(JSON)?|tags|confirmedUplink|publishedAt|time',
  'margin|externalPowerSource|batteryLevel(Unavailable)?|acknowledged|type|error|location|uplinkIDs',
];

const CHIRPSTACK_3: Server = {
  recognises: (json) => 'devEUI' in json && CHIRPSTACK_3_SIGNS.some(isIn(json)),
  device: ['devEUI'],
  time: ['publishedAt', 'time', 'rxInfo[0].time', '_timestamp', '_date'],
  values: ['object', 'objectJSON'],
  bytes: 'data',
  port: 'fPort',
  ownKeys: new RegExp(
    `^(_.*|(application|device(Profile)?|gateway)(ID|Name|Time)|dev(EUI|Addr)|[rt]xInfo|${CHIRPSTACK_3_KEYS.join('|')})$`,
  ),
};

const HELIUM: Server = {
  recognises: (json) => 'dev_eui' in json && ['hotspots', 'reported_at'].some(isIn(json)),
  device: ['dev_eui'],
  time: ['reported_at'],
  values: ['decoded.payload'],
  bytes: 'payload',
  port: 'port',
};

const AWS: Server = {
  recognises: (json) =>
    ['WirelessDeviceId', 'WirelessGatewayId'].some(isIn(json)) &&
    ['PayloadData', 'WirelessMetadata', 'eventType'].some(isIn(json)),
  device: ['WirelessMetadata.LoRaWAN.DevEui', 'WirelessDeviceId'],
  time: ['WirelessMetadata.LoRaWAN.Timestamp'],
  values: ['PayloadData', 'transformed_payload'],
  bytes: 'PayloadData',
  port: 'WirelessMetadata.LoRaWAN.FPort',
};

const SERVERS = [THINGS_STACK, CHIRPSTACK_4, CHIRPSTACK_3, HELIUM, AWS];

export const lorawan: Dialect = {
  valuePaths: THINGS_STACK.values,

  recognises: (json): json is JsonObject =>
    isObject(json) && SERVERS.some((server) => server.recognises(json)),

  samples(uplink) {
    const server = SERVERS.find((candidate) => candidate.recognises(uplink)) as Server;
    const at = (path: string): unknown => valueAt(uplink, path) ?? undefined;
    const first = (paths: readonly string[]): unknown => paths.map(at).find((v) => v !== undefined);
    const port = at(server.port);
    // A codec that is run on the network's own commands makes up values.
    const values = port === 0 ? undefined : valuesIn(uplink, server);
    const device = first(server.device);
    // ChirpStack's status gives a level of 0 where there is none.
    const hasNoBattery = uplink.batteryLevelUnavailable || uplink.externalPowerSource;
    const isEvent = !values && hasNoDataPort(uplink, port) && !isReshaped(uplink);
    return [
      {
        root: hasNoBattery ? { ...uplink, batteryLevel: null } : uplink,
        fields: flatten(values ?? {}),
        valuesAt: server.values,
        device: server === CHIRPSTACK_3 ? inHexadecimal(device) : device,
        time: first(server.time),
        frame: frameOf(at(server.bytes), port),
        isHousekeeping: 'integrationName' in uplink || isEvent,
      },
    ];
  },
};

function valuesIn(uplink: JsonObject, { values, ownKeys }: Server): JsonObject | undefined {
  const decoded = values.map((path) => objectIn(valueAt(uplink, path))).find(Boolean);
  if (decoded || !ownKeys || 'margin' in uplink) return decoded;
  const others = Object.entries(uplink).filter(([key]) => !ownKeys.test(key));
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}

/** Events have no port, and servers may leave a zero out. AWS also relays Sidewalk, which has no ports. */
function hasNoDataPort(uplink: JsonObject, port: unknown): boolean {
  if (port !== undefined) return port === 0 || port === '0';
  return !('PayloadData' in uplink) || isObject(valueAt(uplink, 'WirelessMetadata.LoRaWAN'));
}

/** The Things Stack names each kind of message. One with no such name may have its values anywhere. */
function isReshaped(json: JsonObject): boolean {
  const isKind = (key: string): boolean =>
    /^(uplink_(message|normalized)|join_accept|downlink\w+|location_solved|service_data)$/.test(
      key,
    );
  return THINGS_STACK.recognises(json) && !Object.keys(json).some(isKind);
}

function isIn(json: JsonObject): (key: string) => boolean {
  return (key) => key in json;
}

/** ChirpStack 3 can send the decoded object as a string of JSON. */
function objectIn(sent: unknown): JsonObject | undefined {
  const json = typeof sent === 'string' && sent.startsWith('{') ? parseJson(sent) : sent;
  return isObject(json) && !(json instanceof Problem) ? json : undefined;
}

/** ChirpStack 3 writes an EUI in base64 or in hexadecimal, depending on its marshaler. */
function inHexadecimal(eui: unknown): unknown {
  const isBase64 = typeof eui === 'string' && /^[A-Za-z\d+/]{11}=$/.test(eui);
  return isBase64 ? Buffer.from(eui, 'base64').toString('hex') : eui;
}

/** Port 0 carries only the network's own commands. */
function frameOf(base64: unknown, sentPort: unknown): Sample['frame'] {
  const port = Number(typeof sentPort === 'object' ? NaN : sentPort);
  if (typeof base64 !== 'string' || !/^[\w+/-]+=*$/.test(base64) || !(port > 0)) return undefined;
  return { bytes: Buffer.from(base64, 'base64'), port };
}
