import type { Config } from '../../../config/config.js';
import { topicsOf } from '../../../config/partitions.js';
import { SPARKPLUG_NAMESPACE } from '../../../config/payload-formats.js';

/** Each export of plugins.ts, and the module that it comes from. */
export const PLUGIN_MODULES = {
  cbor: 'lib/ingest/payloads/formats/cbor.ts',
  sparkplug: 'lib/ingest/payloads/formats/sparkplug/index.ts',
  decoder: 'lib/ingest/decoder/index.ts',
} as const;

type Setup = Pick<Config, 'partitions' | 'payload'>;

export type PluginName = keyof typeof PLUGIN_MODULES;

/** The plugins without which a configuration's messages cannot be read. */
export function pluginsOf({
  partitions,
  payload: { format = 'auto', decoder },
}: Setup): PluginName[] {
  const hearsSparkplug = partitions
    .flatMap(topicsOf)
    .some((topic) => topic.startsWith(SPARKPLUG_NAMESPACE));
  const needs: Record<PluginName, boolean> = {
    cbor: format === 'cbor' || format === 'senml',
    sparkplug: format === 'sparkplug' || (format === 'auto' && hearsSparkplug),
    decoder: decoder !== undefined,
  };
  return (Object.keys(needs) as PluginName[]).filter((name) => needs[name]);
}

/** Makes a test of whether the messages on a topic are read as Sparkplug. */
export function sparkplugTest(config: Setup): (topic: string) => boolean {
  if (config.payload.format === 'sparkplug') return () => true;
  const isHeard = pluginsOf(config).includes('sparkplug');
  return (topic) => isHeard && topic.startsWith(SPARKPLUG_NAMESPACE);
}

export function readsSparkplug(type: Parameters<typeof pluginsOf>[0]): boolean {
  return pluginsOf(type).includes('sparkplug');
}
