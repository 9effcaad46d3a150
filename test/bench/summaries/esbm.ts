import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readTriples } from '../../../cli/summarise/rdf.js';
import type { Fact } from '../../../lib/model/fact.js';
import { parseSummaries } from '../../support/summaries-config.js';
import { recording, SummaryEngine } from '../../../lib/summaries/index.js';

export const SIZES = [5, 10] as const;

export interface Entity {
  source: string;
  iri: string;
  /** In the order that the summaries' indices refer to. */
  facts: Fact[];
  /** For each k, what share of the people chose each fact. */
  votes: Record<number, number[]>;
}

export function readEntities(folder: string): Entity[] {
  const files = readdirSync(folder).filter((file) => file.endsWith('.jsonl'));
  return files.flatMap((file) =>
    readFileSync(join(folder, file), 'utf8')
      .trim()
      .split('\n')
      .map((line) => {
        const { iri, triples, gold5, gold10 } = JSON.parse(line);
        const share = (gold: number[][]) =>
          triples.map(
            (_: string, i: number) => gold.filter((g) => g.includes(i)).length / gold.length,
          );
        const facts = readTriples(triples) as Fact[];
        return {
          source: basename(file, '.jsonl'),
          iri,
          facts,
          votes: { 5: share(gold5), 10: share(gold10) },
        };
      }),
  );
}

/** 2|S ∩ G| / (|S| + |G|), averaged over the people. Each of their summaries has k facts. */
export function fMeasure(
  { facts, votes }: Entity,
  chosen: readonly Pick<Fact, 'subject' | 'property' | 'value'>[],
  k: number,
) {
  const indexOf = ({ subject, property, value }: (typeof chosen)[number]) =>
    facts.findIndex((f) => f.subject === subject && f.property === property && f.value === value);
  const overlap = chosen.reduce((sum, fact) => sum + votes[k][indexOf(fact)], 0);
  return (2 * overlap) / (chosen.length + k);
}

/** Runs the engine over one entity's facts, in one window. */
export function summarise({ iri, facts }: Entity, k: number, ranking: string) {
  const subscription = {
    subscriber: 'bench',
    entity: `<${iri}>`,
    k,
    ranking,
    windowSize: facts.length,
  };
  const engine = new SummaryEngine(parseSummaries({ subscriptions: [subscription] }));
  const date = recording(0);
  return facts.flatMap((fact) => engine.publish(date(fact)))[0].facts;
}

export function mean(values: readonly number[]) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The mean F-measure for each source and k, and then the mean of those. */
export function scoreRow(entities: Entity[], score: (entity: Entity, k: number) => number) {
  const cells = sourcesOf(entities).flatMap((source) =>
    SIZES.map((k) => mean(entities.filter((e) => e.source === source).map((e) => score(e, k)))),
  );
  return [...cells, mean(cells)].map((cell) => cell.toFixed(3));
}

export function sourcesOf(entities: Entity[]) {
  return [...new Set(entities.map(({ source }) => source))];
}
