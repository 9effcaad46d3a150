import type { Stack } from '../store/stack.js';
import type { Origin } from '../publish/provenance.js';
import { iso } from '../time.js';
import { editsInForce } from './edits.js';
import type { ReadingsFilter } from './readings.js';
import { withSettings } from './settings.js';

/** What is in force for the stored readings that a filter chooses. */
export async function originOf(view: Stack, filter: ReadingsFilter): Promise<Origin> {
  const { device, from, to, where, partitions, tags } = filter;
  const { type, weir } = view.config;
  const all = await editsInForce(view, { type, from, to });
  const times = { from: from && iso(from), to: to && iso(to) };
  return {
    config: (await withSettings(view)).config,
    model: (await view.annotations.read(type)).models.at(-1)?.modelId ?? null,
    edits: all.filter((edit) => edit.device === null || edit.device === (device ?? edit.device)),
    source: { stack: weir.name, device, ...times, where, partitions, tags },
  };
}
