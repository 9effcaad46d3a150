/** From a lesson to a model, which is tested on values that it has not seen, and kept only where it helps. */
import { range } from '../../collections.js';
import { binned, boost, type Boosting, type Tree } from '../../maths/boosting.js';
import { Forest } from '../../maths/forest.js';
import { median, significant } from '../../maths/numbers.js';
import { seededRandom } from '../../maths/random.js';
import { isBad } from '../../model/finding.js';
import { compareText } from '../../text.js';
import { unitOf } from '../../model/units/recorded.js';
import { drawExamples, PERIODS, type Examples, type SensedDevice } from './examples.js';
import { WIDTH } from './features.js';
import type { Labelled, Lesson } from './lesson.js';
import { deviceKey, MODEL_FORMAT, type TaughtModel } from './model.js';
import { scaleOf } from './scale.js';
import { isArbitrary, testVariable, type Tested } from './self-test.js';

/** On seven networks, more or bolder trees learned single faults by heart, and lost more good values. */
const BOOSTING: Boosting = {
  trees: 30,
  leaves: 16,
  rate: 0.2,
  caution: 3,
  leastInLeaf: 20,
  oneFeatureIn: 3,
};

/** Each period needs a fault of its own, and the others must show what is good. */
export const LEAST = { faults: PERIODS, good: 200 };

/** A model keeps the scales of at most this many sensors, which bounds its size. */
const MOST_SENSORS = 3000;

export interface Teaching {
  /** Null if it helps with no variable. */
  readonly model: TaughtModel | null;
  /** The stretches that were flagged as bad, where those that start together are one, and the values that were passed. */
  readonly faults: number;
  readonly good: number;
  /** When the later data begins. Null, and no variable is tested, if there are too few flags. */
  readonly laterFrom: number | null;
  readonly variables: readonly (Tested & { readonly name: string })[];
}

/** The same lesson gives the same model. */
export function teach(lesson: Lesson): Teaching {
  const counts = lesson.count();
  if (counts.faults < LEAST.faults || counts.good < LEAST.good)
    return { ...counts, model: null, laterFrom: null, variables: [] };

  const random = seededRandom(1);
  const devices = withScales(lesson);
  const examples = drawExamples(devices, random);
  const { all, features, laterFrom } = examples;
  const data = binned(features, WIDTH);
  const isYes = Uint8Array.from(all, ({ label }) => Number(label === 'bad'));
  const train = (without?: number): Tree[] => {
    const chosen = range(all.length).filter(
      (i) => all[i].label !== null && all[i].period !== without,
    );
    return boost(data, isYes, Int32Array.from(chosen), BOOSTING, random);
  };

  const forests = range(PERIODS).map((period) => new Forest(train(period)));
  const trees = train();
  const final = new Forest(trees);
  const scored = all.map((own, i) => ({
    ...own,
    odds: forests[own.period].odds(features, i * WIDTH),
    finalOdds: final.odds(features, i * WIDTH),
  }));
  const isChance = isArbitrary(scored);
  const variables = lesson.variables.map(({ name }, v) => ({
    name,
    ...testVariable(
      scored.filter(({ variable }) => variable === v),
      isChance,
    ),
  }));
  if (variables.every(({ threshold }) => threshold === null))
    return { ...counts, model: null, laterFrom, variables };

  const isReviewed = ({ labels }: Labelled): number =>
    Number(labels.some((own) => own.some(Boolean)));
  const kept = devices
    .toSorted((a, b) => isReviewed(b) - isReviewed(a))
    .slice(0, Math.ceil(MOST_SENSORS / variables.length));
  const model = {
    ...MODEL_FORMAT,
    variables: lesson.variables.map((variable, v) => ({
      name: variable.name,
      unit: unitOf(variable),
      threshold: variables[v].threshold,
      scale: devices[0].sensors[v].fleet,
      devices: Object.fromEntries(
        kept.flatMap(({ name, sensors }) =>
          sensors[v].scale === sensors[v].fleet ? [] : [[deviceKey(name), sensors[v].scale]],
        ),
      ),
    })),
    usual: usualOf(examples),
    trees,
  };
  return { ...counts, model, laterFrom, variables };
}

/** A sensor with no sound values has its fleet's scale. */
function withScales({ devices, variables }: Lesson): SensedDevice[] {
  // Of a device that comes several times, the longest is last, and so gives the model its scales.
  const inOrder = devices.toSorted(
    (a, b) => compareText(a.name, b.name) || a.columns.rows - b.columns.rows,
  );
  const sound = inOrder.map(({ columns, labels }) =>
    columns.all.map(({ values, said }, v) =>
      values.map((value, i) =>
        labels[v][i] === 'bad' || (said[i] && isBad(said[i])) ? NaN : value,
      ),
    ),
  );
  const fleets = variables.map(
    (_, v) => scaleOf(sound.map((own) => own[v])) ?? ([0, 1, 1] as const),
  );
  return inOrder.map((own, d) => ({
    ...own,
    sensors: own.columns.all.map((column, v) => ({
      column,
      scale: scaleOf([sound[d][v]]) ?? fleets[v],
      fleet: fleets[v],
    })),
  }));
}

function usualOf({ all, features }: Examples): number[] {
  const good = range(all.length).filter((i) => all[i].label === 'good');
  const some = good.filter((_, i) => i % Math.ceil(good.length / 1000) === 0);
  return range(WIDTH).map((f) => significant(median(some.map((i) => features[i * WIDTH + f])), 3));
}
