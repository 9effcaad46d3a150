import { isFault } from '../../../model/finding.js';
import type { DriftState } from '../../../model/sensor.js';
import { quantity, rounded } from '../../../model/wording.js';
import { clamp } from '../../../maths/numbers.js';
import { HOUR, MINUTE } from '../../../time.js';
import { DRIFT } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { findingOn } from '../finding.js';
import type { PeerLevel } from '../sensor/peers.js';

/**
 * A sensor that slowly parts from its peers, as a fouling or ageing one does. Levels are smoothed
 * over most of a day and compared after the sensor's usual offset, so a warm or a sunny room is not
 * drifting. A real process can do this too, so the values are only suspect.
 */
export const drift: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',

  inspect(observation) {
    const { sensor, subject, context } = observation;
    if (!sensor.drift?.drifting) return null;
    const peers = context.time === null ? null : context.peers.level(subject.key, context.time);
    if (!peers) return null;
    const by = departure(sensor.drift, peers);
    const amount = quantity(subject.variable, rounded(Math.abs(by), Math.abs(by) / 10));
    const words = `has drifted about ${amount} ${by > 0 ? 'above' : 'below'} its peers`;
    return findingOn(observation, 'suspect', 'drifting', words);
  },

  update(observation, finding) {
    const { sensor, value, subject, context } = observation;
    const { time, peers } = context;
    if (peers.size < DRIFT.leastPeers && !sensor.drift?.drifting) sensor.drift = null;
    if (peers.size < DRIFT.leastPeers || isFault(finding)) return;
    if (time === null || sensor.time === null) return;

    const period = DRIFT.everyMinutes * MINUTE;
    const periods = Math.floor(time / period) - Math.floor(sensor.time / period);
    if (periods <= 0) return;
    const hours = (periods * period) / HOUR;
    const state = (sensor.drift ??= {
      hours: 0,
      once: value,
      level: value,
      offset: 0,
      deviation: 0,
      drifting: false,
    });
    // After a long gap, one value must not stand for all of it.
    const rate = Math.min(hours / DRIFT.smoothingHours, 0.25);
    state.once += rate * (value - state.once);
    state.level += rate * (state.once - state.level);

    const usual = peers.level(subject.key, time);
    if (usual) compare(observation, state, usual, rate * DRIFT.smoothingHours);
  },
};

function departure({ level, offset }: DriftState, peers: PeerLevel): number {
  return level - offset - peers.level;
}

function compare(
  observation: Observation,
  state: DriftState,
  peers: PeerLevel,
  hours: number,
): void {
  const by = departure(state, peers);
  state.hours = Math.min(state.hours + hours, DRIFT.memoryHours + DRIFT.settlingHours);
  const settled = state.hours - DRIFT.settlingHours;
  if (settled <= 0) {
    state.offset += by;
    return;
  }

  const deviation = Math.max(state.deviation, peers.deviation) * (1 + DRIFT.cautionHours / settled);
  const limit = Math.max(
    DRIFT.deviations * deviation,
    DRIFT.widths * observation.width,
    DRIFT.steps * observation.sensor.largeStep,
  );
  const isJudged = state.hours >= DRIFT.leastHours && observation.established;
  state.drifting = isJudged && Math.abs(by) > limit * (state.drifting ? DRIFT.back : 1);
  if (state.drifting) return;

  // Once it is judged, a departure is clipped, or a drift would become the usual before it was found.
  const most = (DRIFT.clip * limit) / DRIFT.deviations / (1 + DRIFT.cautionHours / settled);
  const counted = isJudged ? clamp(by, -most, most) : by;
  const rate = Math.min(hours / settled, 1);
  state.offset += rate * counted;
  state.deviation += rate * (Math.abs(counted) - state.deviation);
}
