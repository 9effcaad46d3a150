import * as z from 'zod';
import { parseConfig, type WeirConfig } from '../config/config.js';
import type { DeviceType } from '../config/device-types.js';
import { lakeSchema } from '../config/sections.js';
import { DEFAULT_TYPE } from '../names.js';
import { iso } from '../time.js';
import type { Codec } from './format.js';

const variableList = z
  .array(z.looseObject({ name: z.string() }))
  .transform((list) => Object.fromEntries(list.map(({ name, ...variable }) => [name, variable])));

/** The only parts in which a resolved configuration differs from one as a user writes it. */
const resolved = z.looseObject({
  // An earlier release stored `only` too.
  lake: z.object(lakeSchema.shape).optional(),
  variables: variableList.optional(),
  deviceTypes: z.record(z.string(), z.looseObject({ variables: variableList })).optional(),
  summaries: z
    .looseObject({
      subscriptions: z.array(z.looseObject({ expiresAt: z.number().nullish() })).default([]),
    })
    .prefault({}),
});

/**
 * A configuration as the release that deployed it resolved it. It is read by parsing it as a
 * user's file again, so a setting that was added since then gets its default from the schema.
 */
export const configCodec: Codec<WeirConfig> = {
  read(stored) {
    const { summaries, ...sections } = resolved.parse(stored);
    const subscriptions = summaries.subscriptions.map(({ expiresAt, ...terms }) => ({
      ...terms,
      ...(typeof expiresAt === 'number' && { expiresAt: iso(expiresAt) }),
    }));
    return parseConfig({ ...sections, summaries: { ...summaries, subscriptions } }).weir;
  },

  write({ deviceTypes, ...sections }) {
    const types = deviceTypes.map(
      (type) => [type.type, ownSettings(type, sections.payload)] as const,
    );
    const [[name, { payload, ...first }]] = types;
    const isPlain =
      types.length === 1 && name === DEFAULT_TYPE && Object.keys(payload).length === 0;
    return { ...sections, ...(isPlain ? first : { deviceTypes: Object.fromEntries(types) }) };
  },
};

/** Leaves out the payload settings that a type inherits, since a decoder can be large. */
function ownSettings(
  { partitions, variables, gate, payload, rules }: DeviceType,
  inherited: Record<string, unknown>,
): Omit<DeviceType, 'type' | 'groups'> {
  const own = Object.entries(payload).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(inherited[key]),
  );
  return { partitions, variables, gate, rules, payload: Object.fromEntries(own) };
}
