/** Fits the weights of the diversity score by following the gradient of the expected F-measure. */
import { repetition, weigh } from '../../../lib/summaries/diversity.js';
import { fusedFactOf } from '../../../lib/summaries/fused-fact.js';
import { currentFacts, distinctFacts } from '../../../lib/summaries/fusion.js';
import { parseSummaries } from '../../support/summaries-config.js';
import { recording } from '../../../lib/summaries/index.js';
import { describe, Description, WEIGHTS, type Weights } from '../../../lib/summaries/traits.js';
import { Vocabulary } from '../../../lib/summaries/vocabulary.js';
import { fMeasure, SIZES, type Entity } from './esbm.js';
import { seeded } from './generator.js';

const NAMES = Object.keys(WEIGHTS) as (keyof Weights)[];
const ROUNDS = 150;
const STEP = 0.3;
const RIDGE = 0.0006;
const FOLDS = 5;

function prepare(entity: Entity) {
  const entries = entity.facts.map(recording(0)).map(fusedFactOf);
  const vocabulary = new Vocabulary(parseSummaries({}));
  const candidates = distinctFacts(currentFacts(entity.iri, entries, vocabulary, new Map()));
  const description = new Description(entity.iri, candidates.map(describe));
  return description.facts.map((fact) => ({
    fact,
    traits: description.traits(fact),
    index: entity.facts.indexOf(fact.candidate.event.fact),
  }));
}

type Prepared = ReturnType<typeof prepare>;

/** Builds a summary of ten. `choose` gets the scores of the facts, and -Infinity for those taken. */
function pick(
  rows: Prepared,
  weights: Weights,
  choose: (scores: number[], step: number) => number,
) {
  let scores = rows.map(({ traits }) => weigh(traits, weights));
  return Array.from({ length: Math.min(10, rows.length) }, (_, step) => {
    const best = choose(scores, step);
    scores = scores.map((s, i) =>
      i === best ? -Infinity : s - repetition(rows[i].fact, rows[best].fact),
    );
    return rows[best].fact.candidate.event.fact;
  });
}

/** Starts from zero, and gives each source the same say however many entities it has. */
export function fit(entities: Entity[]): Weights {
  const random = seeded(1);
  const zeros = () => Object.fromEntries(NAMES.map((name) => [name, 0])) as Weights;
  const [weights, power] = [zeros(), zeros()];
  const prepared = entities.map(prepare);
  const sources = new Set(entities.map(({ source }) => source)).size;

  for (let round = 1; round <= ROUNDS; round++) {
    const gradient = zeros();
    for (const [e, { source, votes }] of entities.entries()) {
      const rows = prepared[e];
      const say = 1 / sources / entities.filter((other) => other.source === source).length;
      pick(rows, weights, (scores, step) => {
        const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
        const total = odds.reduce((a, b) => a + b);
        const gains = rows.map(({ index }) =>
          SIZES.reduce((sum, k) => sum + (step < k ? votes[k][index] / k : 0), 0),
        );
        const expected = gains.reduce((sum, gain, i) => sum + (gain * odds[i]) / total, 0);
        for (const [i, { traits }] of rows.entries()) {
          const pull = ((say * odds[i]) / total) * (gains[i] - expected);
          for (const name of NAMES) gradient[name] += pull * traits[name];
        }
        let draw = random() * total;
        return odds.findIndex((weight) => (draw -= weight) < 0);
      });
    }
    // RMSProp, with a step that shrinks to nothing.
    for (const name of NAMES) {
      const slope = gradient[name] - RIDGE * weights[name];
      power[name] = 0.95 * power[name] + 0.05 * slope ** 2;
      const scale = Math.sqrt(power[name] / (1 - 0.95 ** round)) + 1e-4;
      weights[name] += (STEP * (1 - round / ROUNDS) * slope) / scale;
    }
  }
  return weights;
}

/** Scores each entity under weights that were fitted without it. */
export function crossValidation(entities: Entity[]) {
  const foldOf = (entity: Entity) => entities.indexOf(entity) % FOLDS;
  const fitted = Array.from({ length: FOLDS }, (_, fold) =>
    fit(entities.filter((e) => foldOf(e) !== fold)),
  );
  return (entity: Entity, k: number) => {
    const best = (scores: number[]) => scores.indexOf(Math.max(...scores));
    return fMeasure(entity, pick(prepare(entity), fitted[foldOf(entity)], best).slice(0, k), k);
  };
}
