/** Teaches a model from a stack's edits, installs one, and applies one to what is stored. */
import type { Stack } from '../store/stack.js';
import { chunks, groupBy, inBatches } from '../collections.js';
import { Follower } from '../engine/taught/follower.js';
import { Judge } from '../engine/taught/judge.js';
import { checkFit, modelId, parseModel, type TaughtModel } from '../engine/taught/model.js';
import type { Teaching } from '../engine/taught/teach.js';
import { UsageError } from '../errors.js';
import { EVERY_DEVICE, NO_STRETCH, type TaughtRuns } from '../model/annotation.js';
import type { LabelledReading } from '../model/reading.js';
import { labelOf } from '../model/resolve.js';
import type { Revision } from '../model/revision.js';
import { valueIn } from '../model/row.js';
import { teachModel } from '../run/teach.js';
import { uniqueId } from '../formats/keys.js';
import { between } from '../store/lake/filter.js';
import { scan } from '../store/lake/scan.js';
import { follow, installedModel, type Installed } from '../store/taught.js';
import { DAY } from '../time.js';
import { appendEdit, signatureOf, type EditRecord, type Signed } from './edits.js';
import { onlyView, type TimeRange, type TypeFilter } from './filters.js';
import { viewLake } from './lake.js';
import { withSettings } from './settings.js';

/** An annotation must fit a table's item. */
const RUNS_IN_A_PART = 10_000;

/** A model is shown this much on each side of the range that it is applied to. */
const CONTEXT = { before: 30 * DAY, after: 2 * DAY };

/** Learns from what people have flagged as bad, and have passed or released. It changes nothing. */
export async function teachFromEdits(
  stack: Stack,
  options: TypeFilter & TimeRange = {},
): Promise<Teaching> {
  const view = await withSettings(onlyView(stack, options));
  const { variables } = view.config;
  const lake = await viewLake(view);
  const filter = between('time', options.from, options.to);
  async function* labelled(): AsyncGenerator<LabelledReading> {
    for await (const { row, raw } of scan(lake, { filter, of: 'all' })) {
      const values = variables.map(({ name }) => valueIn(raw, name));
      const labels = variables.map(({ name }) => labelOf(row, lake.edits, name));
      yield { device: row.device, time: row.time, tags: row.tags, values, labels };
    }
  }
  return teachModel(view.config, inBatches(labelled(), 1000));
}

/** From now on it judges the readings that arrive, in the place of any other. @throws WeirError if it does not fit. */
export function installModel(
  stack: Stack,
  model: TaughtModel,
  options: TypeFilter & Signed = {},
): Promise<EditRecord> {
  const [view, checked] = [onlyView(stack, options), parseModel(model)];
  checkFit(checked, view.config.variables);
  const change = { model: JSON.stringify(checked), modelId: modelId(checked) };
  return appendEdit(view, { kind: 'model', ...change, ...NO_STRETCH, ...signatureOf(options) });
}

/** What it has found stays as it is. */
export function removeModel(stack: Stack, options: TypeFilter & Signed = {}): Promise<EditRecord> {
  const signature = signatureOf(options);
  return appendEdit(onlyView(stack, options), (edits) => {
    if (!edits.models.at(-1)?.model) throw new UsageError('No model is installed.');
    return { kind: 'model', model: null, modelId: null, ...NO_STRETCH, ...signature };
  });
}

export async function modelInForce(
  stack: Stack,
  options: TypeFilter = {},
): Promise<Installed | undefined> {
  const { config, annotations } = onlyView(stack, options);
  return installedModel(await annotations.read(config.type));
}

/**
 * Withholds the stored values that a model calls bad, as one edit. What a person has said still outranks it.
 *
 * @returns Nothing if it finds none.
 */
export async function applyModel(
  stack: Stack,
  model: TaughtModel,
  options: TypeFilter & Signed & TimeRange = {},
): Promise<EditRecord | undefined> {
  const [view, checked] = [onlyView(stack, options), parseModel(model)];
  const signature = signatureOf(options);
  const { variables, type } = view.config;
  const { from = -Infinity, to = Infinity } = options;
  const found: Revision[] = [];
  const follower = new Follower(new Judge(checked, variables), ({ judged }) => {
    for (const run of judged.flatMap(({ revisions }) => revisions))
      if (run.first < to && run.finding?.quality === 'bad')
        found.push({ ...run, last: Math.min(run.last, to - 1) });
  });
  const lake = await viewLake(view);
  const filter = between('time', from - CONTEXT.before, to + CONTEXT.after);
  for await (const shown of scan(lake, { filter, of: 'all' }))
    follow(follower, { variables, edits: lake.edits }, shown, shown.row.time >= from);
  follower.flush();
  if (found.length === 0) return undefined;

  // The parts count only once the edit itself is there, so an interruption changes nothing.
  const application = uniqueId();
  for (const [device, runs] of groupBy(found, (run) => run.device)) {
    for (const some of chunks(runs, RUNS_IN_A_PART)) {
      const sensors = [...groupBy(some, (run) => run.variable).values()].map(runsOf);
      const part = { application, sensors, ...NO_STRETCH, device, ...signature };
      await view.annotations.append(type, () => ({ kind: 'taught', ...part }));
    }
  }
  return appendEdit(view, {
    ...{ kind: 'apply', application, modelId: modelId(checked), stretches: found.length },
    ...{ device: EVERY_DEVICE, variable: null, ...signature },
    from: found.reduce((first, run) => Math.min(first, run.first), Infinity),
    to: found.reduce((last, run) => Math.max(last, run.last), -Infinity) + 1,
  });
}

/** @param runs Those of one variable. */
function runsOf(runs: readonly Revision[]): TaughtRuns {
  return {
    variable: runs[0].variable,
    firsts: runs.map(({ first }) => first),
    lasts: runs.map(({ last }) => last),
    details: runs.map(({ finding }) => finding?.detail ?? ''),
  };
}
