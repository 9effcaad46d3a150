/** The stack's outputs, through which operator commands find a Weir by its stack's name alone. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { WeirConfig } from '../config/config.js';
import { PROBE_VERSION } from '../model/probe.js';
import { ConfigError, messageOf, WeirError } from '../errors.js';
import { DamagedRecordError } from '../formats/format.js';
import { configFormat } from '../formats/index.js';
import type { Resources } from './environment.js';
import { allPolicyNames } from './policies.js';
import { allRules } from './rules.js';
import { CLOUDFORMATION } from './service-limits.js';

/** CloudFormation may cut a value off at 1,024 characters. */
const VALUE_LENGTH = 1000;

const FORMAT_KEY = 'WeirFormat';
const CONFIG_KEY = 'WeirConfig';
const RULES_KEY = 'WeirRules';
const POLICIES_KEY = 'WeirPolicies';
/** Only a stack that an earlier release deployed has this. */
const READINGS_TABLE_KEY = 'WeirReadingsTable';
/** Absent from a stack whose functions would take a probe for data. */
export const PROBES_KEY = 'WeirProbes';
const RESOURCE_KEYS: Record<keyof Resources, string> = {
  stateTable: 'WeirStateTable',
  ledgerTable: 'WeirLedgerTable',
  quarantineTable: 'WeirQuarantineTable',
  summariesTable: 'WeirSummariesTable',
  lakeBucket: 'WeirLakeBucket',
  queueUrlPrefix: 'WeirQueueUrlPrefix',
};
const RESOURCES = Object.keys(RESOURCE_KEYS) as (keyof Resources)[];

/** The outputs, by key, that describe a Weir. @throws WeirError if a stack cannot have so many. */
export function writeOutputs(config: WeirConfig, resources: Resources): Record<string, string> {
  const packed = gzipSync(JSON.stringify(configFormat.write(config))).toString('base64');
  const rules = allRules(config).map(({ name }) => name);
  const outputs = {
    [FORMAT_KEY]: String(configFormat.version),
    [PROBES_KEY]: String(PROBE_VERSION),
    ...Object.fromEntries(RESOURCES.map((name) => [RESOURCE_KEYS[name], resources[name]])),
    ...numbered(CONFIG_KEY, packed.match(new RegExp(`.{1,${VALUE_LENGTH}}`, 'g'))),
    ...(config.deployment.iotRules && {
      ...listed(RULES_KEY, rules),
      ...listed(POLICIES_KEY, allPolicyNames(config)),
    }),
  };
  const { length } = Object.keys(outputs);
  if (length <= CLOUDFORMATION.outputs) return outputs;
  throw new WeirError(
    `The configuration needs ${length} outputs, and a stack may have ${CLOUDFORMATION.outputs}. ` +
      'Make its decoders or its lists of devices smaller, or move some device types to another stack.',
  );
}

/** Breaks between names, since people and scripts read these. */
function listed(key: string, names: string[]): Record<string, string> {
  return numbered(
    key,
    names.join(' ').match(new RegExp(`\\w.{0,${VALUE_LENGTH - 1}}(?= |$)`, 'g')),
  );
}

function numbered(key: string, values: string[] | null): Record<string, string> {
  return Object.fromEntries((values ?? []).map((value, index) => [`${key}${index + 1}`, value]));
}

/** @throws WeirError if the stack holds no Weir that this release can work with. */
export function readOutputs(outputs: { OutputKey?: string; OutputValue?: string }[]): {
  config: WeirConfig;
  resources: Resources;
} {
  const values = new Map(outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]));
  const format = values.get(FORMAT_KEY);
  if (format === undefined) {
    throw new WeirError('That stack holds no Weir, or its first deployment has not finished.');
  }
  if (configFormat.isNewer(Number(format))) {
    throw new WeirError('A newer release of Weir deployed that stack. Upgrade weir-iot.');
  }
  const readingsTable = values.get(READINGS_TABLE_KEY);
  if (readingsTable !== undefined) {
    throw new WeirError(
      `An earlier release deployed that stack. Deploy it again, and then run \`weir migrate --readings-table ${readingsTable}\`.`,
    );
  }

  const required = (key: string): string => {
    const value = values.get(key);
    if (!value) throw new WeirError(`That stack lacks the output ${key}. Deploy it again.`);
    return value;
  };
  const resources = {} as Record<keyof Resources, string>;
  for (const name of RESOURCES) resources[name] = required(RESOURCE_KEYS[name]);

  let packed = required(`${CONFIG_KEY}1`);
  for (let n = 2; values.has(`${CONFIG_KEY}${n}`); n++) packed += required(`${CONFIG_KEY}${n}`);
  return { config: decodeConfig(Number(format), packed), resources };
}

function decodeConfig(version: number, packed: string): WeirConfig {
  try {
    const json = gunzipSync(Buffer.from(packed, 'base64')).toString();
    return configFormat.read(version, JSON.parse(json));
  } catch (error) {
    const cause = error instanceof DamagedRecordError ? (error.cause ?? error) : error;
    // A setting that this release does not know is most likely one of a later release.
    const advice =
      cause instanceof ConfigError ? '\nIf a newer release deployed it, upgrade weir-iot.' : '';
    throw new WeirError(
      `That stack's ${CONFIG_KEY} outputs cannot be read: ${messageOf(cause)}${advice}`,
    );
  }
}
