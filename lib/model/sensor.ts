import type { Variable } from '../config/variables.js';
import { hash53 } from '../hash.js';
import { unitOf } from './units/recorded.js';

/** What is known of one sensor: one variable of one device. Values are in the variable's own unit. */
export interface Sensor {
  /** A hash of the variable's name, type and unit. When any of them changes, the sensor starts again. */
  readonly key: number;
  /** How many of its values have passed. */
  readings: number;

  /** The time of its last value, and its usual time between values, or 0 while that is unknown. */
  time: number | null;
  interval: number;
  /** Its last value, whether or not that passed, and the step to it. */
  last: number;
  lastStep: number;
  /** Its last value that passed. */
  trusted: number;
  /** For how many values in a row it has been at fault. */
  faults: number;

  /** The usual range of the values that passed, and their slow average. */
  low: number;
  middle: number;
  high: number;
  /** The 98th percentile of its steps. For a counter, its fastest rise in one interval. */
  largeStep: number;
  /** Its smallest step, or 0 if it has never moved. */
  resolution: number;
  /** The largest jump after which it stayed where it had jumped to. */
  largestJump: number;

  /** How often in a row it has sent `last`, and the longest such run that was genuine. */
  run: number;
  longestRun: number;
  /** Whether `last` is at an end of the usual range, where a sensor may rest or saturate. */
  atLimit: boolean;
  /** The value at which it was last found stuck, until it has moved freely again. */
  stuckAt: number | null;
  /** The share of its values that repeat one at such a limit. */
  resting: number;
  /** The share of its values that are near zero, for the size of its range. */
  dark: number;

  /** The recent average size of a step that reverses the one before. */
  roughness: number;
  noisy: boolean;

  /** Null unless it is away from its trusted level. */
  shift: Shift | null;
  /** The level of its last shift, and how often it has been there and come back. */
  visited: { level: number; times: number } | null;
  /** Null until it has enough peers. */
  drift: DriftState | null;

  /** Null unless it has just made a jump that may yet come straight back. */
  leap: Leap | null;
  /** Whether its last leap came straight back, so that the next is expected to. */
  spiked: boolean;
  /** When it began to repeat `last`, while that run may yet prove to be stuck. */
  repeatsSince: number | null;
  /** For a counter, when it last started again from zero. */
  resetAt: number | null;
  /** After an idle time, how far outside its usual range the next value may be and still count as idle. */
  runUp: number;
}

export interface Shift extends MixUp {
  /** By how much it jumped. */
  readonly offset: number;
  /** How near the new level is to being accepted, from 0 to 1. */
  readonly progress: number;
}

/** A mistake that explains a shift. */
export interface MixUp {
  /** The name of a change of unit that explains it. */
  readonly conversion?: string;
  /** The variable that it has changed places with. */
  readonly swappedWith?: string;
}

export interface Leap {
  /** The value before it, and the time of its first. That is null if a revision could not name it. */
  readonly from: number;
  readonly since: number | null;
  /** How many values it has had, and how many of them were withheld. */
  values: number;
  withheld: number;
}

/** How a sensor's smoothed level compares with its peers'. */
export interface DriftState {
  /** For how long it has been followed. */
  hours: number;
  /** Its values smoothed once, and twice. */
  once: number;
  level: number;
  /** Its usual offset from the peers' level, and its mean deviation from that. */
  offset: number;
  deviation: number;
  drifting: boolean;
}

/** A sensor is stored as a list of these fields, in this order. So add one at the end, and remove none. */
export function newSensor(key: number, value: number, time: number | null): Sensor {
  return {
    key,
    readings: 1,
    time,
    interval: 0,
    last: value,
    lastStep: 0,
    trusted: value,
    faults: 0,
    low: value,
    middle: value,
    high: value,
    largeStep: 0,
    resolution: 0,
    largestJump: 0,
    run: 1,
    longestRun: 1,
    atLimit: true,
    stuckAt: null,
    resting: 0,
    roughness: 0,
    noisy: false,
    shift: null,
    visited: null,
    drift: null,
    leap: null,
    spiked: false,
    repeatsSince: null,
    resetAt: null,
    dark: 0,
    runUp: 0,
  };
}

const keys = new WeakMap<Variable, number>();

/** The key of a variable's sensors. */
export function sensorKey(variable: Variable): number {
  let key = keys.get(variable);
  if (key === undefined) {
    key = hash53(JSON.stringify([variable.name, variable.type, unitOf(variable)])) % 2 ** 21;
    keys.set(variable, key);
  }
  return key;
}

/** @param index The variable's place, which is where its sensor is unless the variables have changed. */
export function sensorOf(
  sensors: readonly (Sensor | null)[] | undefined,
  index: number,
  key: number,
): Sensor | null {
  if (!sensors) return null;
  return sensors[index]?.key === key
    ? sensors[index]
    : (sensors.find((s) => s?.key === key) ?? null);
}
