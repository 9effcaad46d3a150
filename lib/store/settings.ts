import type { Services } from '../aws/services.js';
import type { Config } from '../config/config.js';
import { valueOf, withSetting } from '../config/live-settings.js';
import { ConfigError } from '../errors.js';
import { NO_STRETCH, type AnnotationOf } from '../model/annotation.js';
import type { Edits } from '../model/edits.js';

type Source = Pick<Services, 'config' | 'annotations'>;

type Change = AnnotationOf<'set'>;

export interface InForce {
  readonly config: Config;
  /** Oldest first. */
  readonly applied: readonly Change[];
  /** Those whose setting has been deployed with another value since, or that no longer fit. */
  readonly lapsed: readonly Change[];
}

/** The deployed configuration of one device type, with the changes that have not been undone. */
export function settingsInForce(deployed: Config, { settings }: Edits): InForce {
  let config = deployed;
  const applied = settings.filter(({ setting, value, deployed: before }) => {
    if (JSON.stringify(valueOf(deployed, setting)) !== JSON.stringify(before)) return false;
    try {
      config = withSetting(config, setting, value);
      return true;
    } catch (error) {
      if (error instanceof ConfigError) return false;
      throw error;
    }
  });
  return { config, applied, lapsed: settings.filter((change) => !applied.includes(change)) };
}

/** Rules are compiled once for each configuration, so the same changes must give the same object. */
const latest = new WeakMap<Config, { readonly changes: string; readonly inForce: InForce }>();

/** A device type's configuration as it was deployed, with what `weir set` has changed since. */
export async function readSettings({ config, annotations }: Source): Promise<InForce> {
  const edits = await annotations.read(config.type);
  const changes = edits.settings.map(({ sequence, at }) => `${sequence} ${at}`).join();
  const known = latest.get(config);
  const inForce = known?.changes === changes ? known.inForce : settingsInForce(config, edits);
  latest.set(config, { changes, inForce });
  return inForce;
}

/** Records the end of the changes that no longer apply, so that no later deployment brings one back. */
export async function undoLapsed(source: Source): Promise<void> {
  const note = 'The setting has been deployed with another value, or no longer fits.';
  for (const { sequence: undoes } of (await readSettings(source)).lapsed) {
    await source.annotations.append(source.config.type, ({ undoneBy }) =>
      undoneBy.has(undoes)
        ? undefined
        : { kind: 'undo', undoes, ...NO_STRETCH, author: 'Weir', note },
    );
  }
}
