/** From a lesson to a model, which is tested on values that it has not seen, and kept only where it helps. */
import { range } from '../../collections.js';
import { binned, boost, type Tree } from '../../maths/boosting.js';
import { Forest } from '../../maths/forest.js';
import { median, significant } from '../../maths/numbers.js';
import { seededRandom } from '../../maths/random.js';
import { isBad } from '../../model/finding.js';
import { compareText } from '../../text.js';
import { unitOf } from '../../model/units/recorded.js';
import { drawExamples, PERIODS, type Examples, type ScaledDevice } from './examples.js';
import { WIDTH } from './features.js';
import type { LabelledDevice, Lesson } from './lesson.js';
import { deviceKey, MODEL_FORMAT, type TaughtModel } from './model.js';
import { scaleOf } from './scale.js';
import { isArbitrary, testVariable, type Tested } from './self-test.js';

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
    return boost(data, isYes, Int32Array.from(chosen), random);
  };

  const forests = range(PERIODS).map((period) => new Forest(train(period)));
  const trees = train();
  const final = new Forest(trees);
  const scored = all.map((example, i) => ({
    ...example,
    odds: forests[example.period].odds(features, i * WIDTH),
    finalOdds: final.odds(features, i * WIDTH),
  }));
  const isChance = isArbitrary(scored);
  const variables = lesson.variables.map(({ name }, v) => {
    const ofVariable = scored.filter(({ variable }) => variable === v);
    return { name, ...testVariable(ofVariable, isChance) };
  });
  if (variables.every(({ threshold }) => threshold === null))
    return { ...counts, model: null, laterFrom, variables };

  const isReviewed = ({ labels }: LabelledDevice): number =>
    Number(labels.some((series) => series.some(Boolean)));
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

/** A sensor with no good values has its fleet's scale. */
function withScales({ devices, variables }: Lesson): ScaledDevice[] {
  // Where a device is listed several times, its longest series comes last, and so gives the model its scales.
  const inOrder = devices.toSorted(
    (a, b) => compareText(a.name, b.name) || a.columns.rows - b.columns.rows,
  );
  const goodValues = inOrder.map(({ columns, labels }) =>
    columns.all.map(({ values, findings }, v) =>
      values.map((value, i) =>
        labels[v][i] === 'bad' || (findings[i] && isBad(findings[i])) ? NaN : value,
      ),
    ),
  );
  const fleets = variables.map(
    (_, v) => scaleOf(goodValues.map((columns) => columns[v])) ?? ([0, 1, 1] as const),
  );
  return inOrder.map((device, d) => ({
    ...device,
    sensors: device.columns.all.map((column, v) => ({
      column,
      scale: scaleOf([goodValues[d][v]]) ?? fleets[v],
      fleet: fleets[v],
    })),
  }));
}

function usualOf({ all, features }: Examples): number[] {
  const good = range(all.length).filter((i) => all[i].label === 'good');
  const some = good.filter((_, i) => i % Math.ceil(good.length / 1000) === 0);
  return range(WIDTH).map((f) => significant(median(some.map((i) => features[i * WIDTH + f])), 3));
}
