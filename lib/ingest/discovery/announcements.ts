/** Home Assistant's discovery messages, in which devices say what their topics are for. */
import { isObject, type JsonObject } from '../payloads/json/json.js';
import type { Channel } from './channels.js';

/** One entity that a device announces. */
export interface Announcement {
  readonly stateTopic?: string;
  /** The field of the state that is meant, if the state is JSON. */
  readonly path?: string;
  readonly unit?: string;
  readonly isTotal: boolean;
  readonly commandTopic?: string;
}

export function announcementsIn({ samples }: Channel): Announcement[] {
  const json = samples.at(-1)?.root;
  if (!isObject(json)) return [];
  const components = json.components ?? json.cmps;
  const entities = isObject(components) ? Object.values(components) : [{}];
  return entities.filter(isObject).flatMap((entity) => read({ ...json, ...entity }) ?? []);
}

/** Each key may be abbreviated, and `~` stands for a base topic. */
function read(entity: JsonObject): Announcement | undefined {
  const text = (...keys: string[]): string | undefined =>
    keys.map((key) => (typeof entity[key] === 'string' ? entity[key] : '')).find(Boolean);
  const base = (): string => text('~') ?? '';
  const stateTopic = text('state_topic', 'stat_t')?.replace(/^~|~$/, base);
  const commandTopic = text('command_topic', 'cmd_t')?.replace(/^~|~$/, base);
  if (!stateTopic && !commandTopic) return undefined;
  const template = text('value_template', 'val_tpl') ?? '';
  const steps = /value_json((?:\.\w+|\[['"][^'"]+['"]\])+)/.exec(template)?.[1];
  return {
    stateTopic,
    commandTopic,
    path: steps?.replace(/\[['"]([^'"]+)['"]\]/g, '.$1').slice(1),
    unit: text('unit_of_measurement', 'unit_of_meas'),
    isTotal: text('state_class', 'stat_cla') === 'total_increasing',
  };
}
