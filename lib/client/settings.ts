/** Changes rules and limits on a running stack. Each change is an edit, which can be undone. */
import type { Stack } from '../store/stack.js';
import { valueOf, withSetting } from '../config/live-settings.js';
import { settingsInForce, readSettings } from '../store/settings.js';
import { UsageError } from '../errors.js';
import { NO_STRETCH } from '../model/annotation.js';
import { appendEdit, signatureOf, type EditRecord, type Signed } from './edits.js';
import { onlyView, type TypeFilter } from './filters.js';

/** A setting that differs from the deployed configuration. Null stands for one that is not set. */
export interface ChangedSetting {
  readonly setting: string;
  readonly value: unknown;
  readonly deployed: unknown;
  /** The id of the edit that changed it last. */
  readonly edit: string;
}

/**
 * It holds for each batch that starts after this resolves, and changes nothing that is stored.
 *
 * @param setting Its path in the configuration, such as `variables.box.max` or `rules.warm`.
 * @param value Null takes it away.
 * @throws ConfigError if a deployment would refuse the result.
 */
export async function changeSetting(
  stack: Stack,
  setting: string,
  value: unknown,
  options: TypeFilter & Signed = {},
): Promise<EditRecord> {
  const view = onlyView(stack, options);
  const change = { setting, value: value ?? null, deployed: valueOf(view.config, setting) };
  const signature = signatureOf(options);
  return appendEdit(view, (edits) => {
    const { config } = settingsInForce(view.config, edits);
    if (change.value === null && valueOf(config, setting) === null)
      throw new UsageError(`${setting} is not set.`);
    withSetting(config, setting, change.value);
    return { kind: 'set', ...change, ...NO_STRETCH, ...signature };
  });
}

/** Where one device type differs from its deployed configuration. */
export async function changedSettings(view: Stack): Promise<ChangedSetting[]> {
  const { config, applied } = await readSettings(view);
  return [...new Map(applied.map((change) => [change.setting, change])).values()]
    .map(({ setting, deployed, sequence }) => ({
      ...{ setting, value: valueOf(config, setting), deployed },
      edit: String(sequence),
    }))
    .filter(({ value, deployed }) => JSON.stringify(value) !== JSON.stringify(deployed));
}

/** The view with the configuration that its gates judge by. */
export async function withSettings(view: Stack): Promise<Stack> {
  return { ...view, config: (await readSettings(view)).config };
}
