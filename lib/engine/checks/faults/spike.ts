import { isBad, isFault, type Finding } from '../../../model/finding.js';
import type { Leap } from '../../../model/sensor.js';
import { quantity } from '../../../model/wording.js';
import { BASELINE, SPIKE, STUCK } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { nearTrusted, outsideBand } from '../finding.js';
import { WEAKER_REASONS, timeIfLater, NO_REVISIONS, revisionSince } from '../hindsight.js';
import { flickers, headsBack, isCorroborated, visitsTo } from '../sensor/corroboration.js';
import { hasMoved } from '../sensor/experience.js';

/**
 * QARTOD's spike test: a leap that comes straight back. Only the next values show whether it does, so
 * the check guesses, and revises a wrong guess. A leap is withheld at once if it spans the sensor's
 * whole range, or if the last one was a spike. One after which the sensor stayed is allowed from then on.
 */
export const spike: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',
  onlyEventful: true,

  inspect(observation) {
    const { sensor, change, width, established } = observation;
    if (!leaps(observation, SPIKE.steps)) return null;
    const reach = reachOf(observation, SPIKE.steps);
    const limit = Math.max(reach, SPIKE.widths * width);
    if (established && sensor.faults === 0 && Math.abs(change) > limit) {
      const band = nearTrusted(observation, limit);
      return headsBack(observation) || visitsTo(observation) !== null
        ? outsideBand(observation, 'suspect', 'shifted', band)
        : outsideBand(observation, 'bad', 'spike', band);
    }
    return sensor.spiked && isSheer(observation)
      ? outsideBand(observation, 'bad', 'spike', nearTrusted(observation, sheerOf(observation)))
      : null;
  },

  revise(observation, finding) {
    const { leap } = observation.sensor;
    if (!leap) return NO_REVISIONS;
    const { variable } = observation.subject;
    const from = quantity(variable, leap.from);
    if (observation.isBack && leap.withheld < leap.values) {
      const detail = `${variable.name} leapt from ${from} and came straight back`;
      const confirmed = { quality: 'bad', reason: 'spike', detail } as const;
      return revisionSince(observation, leap.since, WEAKER_REASONS, confirmed);
    }
    if (leap.withheld === 0 || !stays(observation, leap, finding)) return NO_REVISIONS;
    const detail = `${variable.name} jumped from ${from} and stayed away`;
    const revised = finding && isFault(finding) ? { ...finding, detail } : null;
    return revisionSince(observation, leap.since, ['spike', 'stuck'], revised);
  },

  update(observation, finding) {
    const { sensor, value, isBack, context } = observation;
    const { leap } = sensor;
    const withheld = Number(finding !== null && isBad(finding));
    if (!leap) {
      if (finding?.reason === 'spike' || (!withheld && isSheer(observation)))
        sensor.leap = { from: sensor.last, since: timeIfLater(observation), values: 1, withheld };
    } else if (context.time !== null && timeIfLater(observation) === null) {
      sensor.leap = null;
    } else if (isBack) {
      sensor.spiked = true;
      sensor.leap = null;
    } else if (stays(observation, leap, finding)) {
      if (!isFault(finding) && !sensor.noisy)
        sensor.largestJump = Math.max(sensor.largestJump, Math.abs(value - leap.from));
      sensor.spiked = false;
      sensor.leap = null;
    } else if (leap.values < longestLeap(observation)) {
      leap.values++;
      leap.withheld += withheld;
    } else {
      sensor.leap = null;
    }
  },
};

/** How far the sensor can really move at once, for a limit of so many large steps. */
function reachOf({ sensor, largeStep, caution }: Observation, steps: number): number {
  return Math.max(steps * caution * largeStep, SPIKE.jumps * sensor.largestJump);
}

/** Whether the value is beyond `reachOf` from the last trusted one, with nothing to explain it. */
function leaps(observation: Observation, steps: number): boolean {
  const { sensor, change, gap } = observation;
  if (Math.abs(change) <= reachOf(observation, steps)) return false;
  return (
    !sensor.leap &&
    gap < BASELINE.shortGap &&
    !isCorroborated(observation) &&
    !flickers(observation)
  );
}

function sheerOf(observation: Observation): number {
  return reachOf(observation, SPIKE.sheerSteps);
}

/** Whether the leap is so large that it is a spike if it comes straight back. A rain gauge's leap from zero is not. */
function isSheer(observation: Observation): boolean {
  const { sensor, established } = observation;
  if (!leaps(observation, SPIKE.sheerSteps)) return false;
  const isKnown = established || (hasMoved(sensor) && sensor.dark < BASELINE.darkShare);
  return isKnown && sensor.last === sensor.trusted && visitsTo(observation) === null;
}

/** Whether the leap has outlasted a spike, and the sensor is healthy there or at least alive. */
function stays(observation: Observation, leap: Leap, finding: Finding | null): boolean {
  const { sensor, value, step } = observation;
  const near = SPIKE.back * Math.abs(sensor.last - leap.from);
  if (leap.values < SPIKE.readings || Math.abs(value - leap.from) < near) return false;
  if (finding && isBad(finding)) return false;
  if (sensor.run < leap.values) return true;
  // It has repeated one value since the leap. A live sensor leaves that by a small step, and an error code
  // by any.
  return step === 0 ? !isFault(finding) : Math.abs(step) < near;
}

/** For how many values a leap stays undecided. That is longer while they repeat, which can be chance. */
function longestLeap({ step }: Observation): number {
  return step === 0 ? STUCK.leastReadings : SPIKE.readings;
}
