import { createHash } from 'node:crypto';
import { INPUTS, ROUTED_INPUTS } from './verdict-inputs.js';

/** Rows under one digest. A difference shows in the first run that it touches. */
const RUN_LENGTH = 100;

/** The fields that a verdict had when it was released. It may gain others. */
const pinned = ({ verdict, partition, score, reason, detail }) => ({
  verdict,
  partition,
  score,
  reason,
  detail,
});

function replay({ parseConfig, Replay }, { config, readings }) {
  const verdicts = [];
  const run = new Replay(parseConfig(config), {
    onDecision: ({ verdict }) => verdicts.push(pinned(verdict)),
  });
  for (const reading of readings()) run.push(reading);
  run.finish();
  return verdicts;
}

/** Two gates share each snapshot, as in a stack, and both of their deltas go into the next. */
function route({ parseConfig, fit, Gate, newHistory, exchange }, input) {
  const config = parseConfig(input.config);
  const readings = input.readings();
  const histories = new Map(readings.map(({ device }) => [device, newHistory()]));
  const verdicts = [];
  let snapshot = fit(config, readings.splice(0, config.gate.warmup));
  while (readings.length > 0) {
    const deltas = ['north', 'south'].flatMap((home) => {
      const gate = new Gate(config, snapshot);
      const learner = gate.learner();
      for (const reading of readings.splice(0, 40)) {
        const verdict = gate.judge(reading, home, histories.get(reading.device));
        learner.add(reading, verdict);
        verdicts.push({ ...pinned(verdict), route: gate.route(reading, home) });
      }
      return learner.drain();
    });
    snapshot = exchange(config, snapshot, deltas);
  }
  return verdicts;
}

/** For each input, a function that judges it with the given build of `weir-iot/lib`. */
export const JUDGES = Object.fromEntries([
  ...Object.entries(INPUTS).map(([name, input]) => [name, (lib) => replay(lib, input)]),
  ...Object.entries(ROUTED_INPUTS).map(([name, input]) => [name, (lib) => route(lib, input)]),
]);

/**
 * The fields that must stay as they were. Where devices have a past, a detail may give the device's
 * own band. In a new regime, shifted values set no threshold, which moves the scores after it.
 */
function pinnedFields(input: string): string[] | undefined {
  if (/^paper|without devices/.test(input)) return undefined;
  if (input === 'adaptive, in a new regime') return ['verdict', 'reason'];
  return ['verdict', 'partition', 'score', 'reason', 'route'];
}

/** A line for each run of verdicts: its rows, a digest of the pinned fields, and its reasons counted. */
export function digest(input: string, verdicts): string[] {
  const lines = [];
  for (let first = 0; first < verdicts.length; first += RUN_LENGTH) {
    const run = verdicts.slice(first, first + RUN_LENGTH);
    const hash = createHash('sha256')
      .update(JSON.stringify(run, pinnedFields(input)))
      .digest('hex')
      .slice(0, 12);
    const reasons = run.map(({ reason }) => reason).filter(Boolean);
    const counts = [...new Set(reasons)].map(
      (reason) => `${reasons.filter((other) => other === reason).length} ${reason}`,
    );
    lines.push([`${first + 1}-${first + run.length}`, hash, ...counts].join(' '));
  }
  return lines;
}
