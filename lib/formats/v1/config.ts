import * as z from 'zod';
import { parseConfig, type Config } from '../../config/config.js';
import { iso } from '../../time.js';
import type { Codec } from '../format.js';

/** The only parts in which a resolved configuration differs from one as a user writes it. */
const resolved = z.looseObject({
  variables: z.array(z.looseObject({ name: z.string() })),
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
export const configV1: Codec<Config> = {
  read(stored) {
    const { variables, summaries, ...sections } = resolved.parse(stored);
    const subscriptions = summaries.subscriptions.map(({ expiresAt, ...terms }) => ({
      ...terms,
      ...(typeof expiresAt === 'number' && { expiresAt: iso(expiresAt) }),
    }));
    return parseConfig({
      ...sections,
      variables: Object.fromEntries(variables.map(({ name, ...variable }) => [name, variable])),
      summaries: { ...summaries, subscriptions },
    });
  },
  write: (config) => config,
};
