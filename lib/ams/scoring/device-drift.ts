import type { DeviceHistory } from '../../domain/history.js';
import type { Witness } from '../model/snapshot.js';

/** A history keeps its levels in this fraction of a spread. */
const UNIT = 1000;
/** The averages of a device's level span about this many readings. */
const LATELY = 20;
const USUALLY = 1000;
/** In spreads, how much more unusual than it used to be a strained device is. */
const STRAINED = 0.7;
/** No reading counts for more spreads above the usual, so that one wild one is not a strain. */
const MOST = 4;
/** For how many exchanges a strain shows that the fleet is on the move. */
const REMEMBERED = 120;
/** Of devices, the largest share that still counts as alone. One of three always does. */
const LONE_SHARE = 1 / 8;

/**
 * Notes a reading's calibrated level, and says whether its device has been leaving the fleet.
 * A device is compared with its own past, since it may always have sat apart.
 */
export function noteStrain(history: DeviceHistory, level: number): boolean {
  const [count, lately, usually] = history.levels;
  const readings = Math.min(count + 1, USUALLY);
  const now = UNIT * Math.min(level, usually / UNIT + MOST);
  history.levels[1] += Math.round((now - lately) / Math.min(readings, LATELY));
  const strained = history.levels[1] - usually > STRAINED * UNIT && readings > 1;
  if (!strained || readings <= LATELY) {
    history.levels[0] = readings;
    history.levels[2] += Math.round((now - usually) / readings);
  }
  return strained;
}

/** Whether so few devices have been strained of late that the fault is theirs, not the world's. */
export function strainIsLone(witnesses: readonly Witness[]): boolean {
  const strained = witnesses.filter(
    ({ heard, strained }) => strained !== null && heard - strained < REMEMBERED,
  ).length;
  return witnesses.length >= 3 && strained <= Math.max(1, LONE_SHARE * witnesses.length);
}
