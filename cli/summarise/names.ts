import type { SummariesConfig } from '../../lib/config/summaries.js';
import { append } from '../../lib/summaries/maps.js';
import { listAliases, Matcher } from '../../lib/summaries/matcher.js';
import { parseQuery } from '../../lib/summaries/query.js';
import { note } from '../terminal.js';
import type { FactBatches } from './fact-file.js';

/**
 * Reads a file ahead for what keywords need to know: the labels, which can come after the facts
 * that they name, and whether the keywords are in truth one entity's id.
 */
export async function resolveNames(
  settings: SummariesConfig,
  batches: FactBatches,
): Promise<SummariesConfig> {
  const searches = settings.subscriptions.filter((s) => parseQuery(s.entity).type === 'keywords');
  if (searches.length === 0) return settings;

  const matcher = new Matcher(searches, listAliases(settings.aliases));
  const aliases = new Map(Object.entries(structuredClone(settings.aliases)));
  const keywords = new Set(searches.map(({ entity }) => entity));
  const ids = new Set<string>();
  for await (const batch of batches('preview')) {
    for (const input of batch) {
      if (!('subject' in input)) continue;
      if (keywords.has(input.subject)) ids.add(input.subject);
      const alias = matcher.learnAlias(input);
      if (alias) append(aliases, alias.entity, alias.name);
    }
  }

  for (const id of ids) note(`${id} is an entity's id, so it is not taken as keywords.`);
  return {
    ...settings,
    aliases: Object.fromEntries(aliases),
    subscriptions: settings.subscriptions.map((s) =>
      ids.has(s.entity) ? { ...s, entity: `<${s.entity}>` } : s,
    ),
  };
}
