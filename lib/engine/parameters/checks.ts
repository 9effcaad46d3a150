/**
 * The parameters of the learned checks. They were fitted to faults that the sensors' owners had labelled,
 * under a limit on the good values lost. Unless it says otherwise, every number in this folder was chosen
 * on the data sets of docs/benchmarks.md. None is a setting.
 *
 * A sensor's usual range is where the values that passed have lain. A width is the size of that range, a
 * value's excess is how many widths outside it is, and a large step is the 98th percentile of its steps.
 */

/** What is learned of each sensor, from the values that passed. */
export const BASELINE = {
  /** A sensor is judged against its own past once this many of its values have passed. */
  leastReadings: 30,
  /** A sensor's limits are wider by this many readings over the number that it has sent. */
  caution: 50,
  /** A sensor that has not yet seen a whole day has its width taken for up to this many times as large. */
  firstDay: 4,
  /** The share of a value's excess by which the usual range widens. */
  widening: 0.25,
  /** In widths, the most that one value widens it, so that a short fault cannot blind it for long. */
  mostWidening: 0.084,
  /** The share of the way that each end of the usual range moves towards every value. */
  closing: 0.00034,
  /** The weight of each value in the usual range's middle. */
  middleRate: 0.0012,
  /** A width is at least this many large steps. */
  leastSteps: 0.5,
  /** From 0 to 1: how far an excess is measured by its own side of a skewed range. */
  skew: 0.86,
  /** The share by which the large step grows at a step above it. It falls by a 49th of that at others. */
  stepRate: 0.0004,
  /** In widths, how near an end of the usual range a value is at that end. */
  limitMargin: 0.02,
  /** In widths, the largest step by which a sensor can reach that end and be taken to have saturated. */
  limitStep: 0.1,
  /** A sensor that repeats a value at the end of its usual range this often is one that rests, as a rain gauge does. */
  restingShare: 0.3,
  /** A sensor that is near zero this often comes and goes, as daylight does. Not fitted: it is a short night. */
  darkShare: 0.2,
  /** Such a sensor can pass the top of its usual range by this share, as at the edge of a cloud. Not fitted. */
  overshoot: 0.25,
  /** The weight of each value in those shares. */
  restingRate: 0.0005,
  /** In a sensor's usual intervals, a gap across which two values no longer count as neighbours. */
  shortGap: 3,
  /** In a sensor's usual intervals, a gap that is more than a few lost messages. */
  longGap: 8,
  /**
   * A sensor starts again when something that it has learned is this many times the size of its
   * values, and of 1. Not fitted: it is beyond what an instrument spans, and short of sentinels like 3.4e38.
   */
  absurdRatio: 1e12,
};

/** A leap that comes straight back. */
export const SPIKE = {
  /** The most values that it can have. Not fitted: glitches come singly or in pairs. */
  readings: 2,
  /** It is back within this share of the leap. Not fitted. */
  back: 1 / 3,
  /** In large steps, the least leap within the sensor's range. Not fitted: white noise does not reach two. */
  sheerSteps: 5,
  /** A step is withheld at once if it is larger than all three of these. In large steps. */
  steps: 1.7,
  /** In widths. */
  widths: 1,
  /** In the largest jump after which the sensor was seen to stay. */
  jumps: 1.4,
  /** The share of that jump that is forgotten with each value. */
  forgetting: 0.0007,
};

/** A jump out of the usual range, and how long the new level is suspect. */
export const SHIFT = {
  /** The least jump, in large steps. */
  steps: 2,
  /** In widths, how far outside the usual range it must land. */
  excess: 0.83,
  /** Or only this far, after a jump of this many large steps. */
  sheerExcess: 0.4,
  sheerSteps: 15,
  /** The share of that excess that the jump itself must make up. */
  ownShare: 0.8,
  /** In widths, how near the usual range a value is back. */
  back: 0.15,
  /** A shift of the least excess is marked for this many readings. */
  holdReadings: 64,
  /** A larger one is marked longer, by its size to this power: about 260 readings just short of `certain`. */
  holdPower: 1.8,
  /** In widths. A shift this large is marked for as long as it lasts. */
  certain: 1.8,
  /** The share of that time that is skipped after two large steps in one direction, as a flood makes them. */
  glide: 0.29,
  /** Each must also be this share of the shift, or a shifted sensor's noise would glide. Not fitted. */
  glideShare: 0.1,
  /** A jump back that leaves less than this share of the shift ends it. */
  undone: 0.2,
  /** In widths. Up to here, a jump is taken as real if other variables of the device jumped too. */
  corroborated: 100,
  /** More than this share of them must have, unless one has left a value that it mostly rests at. */
  corroboratedShare: 0.34,
  /** A level that the sensor has been at and left this often is one of its states. */
  visits: 2,
  /** Two levels are the same if they differ by less than this share of the jump to them. */
  sameLevel: 0.2,
  /** In widths. In a fleet, the second value this far out is a spike too. Not fitted. */
  wild: 10,
  /** A shifted sensor's value is a spike if it is this many times as far out as the one before. Not fitted. */
  further: 5,
  /** In widths, how far out scattered values are junk. Not fitted: a machine at full power is hundreds from its standby. */
  absurd: 1000,
};

/** A shift that a change of unit or a swap explains. Not fitted. */
export const MIX_UP = {
  /** In large steps, how near the last trusted value it must land once the mistake is undone. */
  steps: 1.5,
  /** After a change by a power of ten, it must also be within this factor of that value. */
  ratio: 2,
};

/** Values that go up and down much more than they did. */
export const NOISY = {
  /** The weight of each step in the roughness. */
  rate: 0.095,
  /** The roughness must be above this many large steps. */
  steps: 0.4,
  /** And above this many widths. */
  widths: 0.085,
  /** And the step that takes it there must itself be this many such limits, so that it is no echo of a spike. */
  entry: 1.7,
  /** It must then fall to this share of that limit before the sensor is trusted again. */
  calm: 0.46,
  /** Or to this many large steps, which is more than the roughness of white noise. */
  calmSteps: 0.21,
  /** In limits, the most that one step adds, so that a spike is not noise. */
  clip: 4.4,
  /** The share of a step that counts even if it does not reverse the one before. */
  oneWay: 0.054,
  /** In large steps. A noisy sensor's value that is this near its last trusted one passes. */
  near: 1.2,
  /** A new sensor is noisy above this many standard deviations of the whole fleet's values. */
  fleetDeviations: 10,
};

/** One value, repeated. */
export const STUCK = {
  /** The run must be this many times the sensor's longest genuine one. */
  runs: 5,
  /** And at least this many readings. */
  leastReadings: 20,
  /** After a jump of this many of the sensor's smallest steps, the first repeat is stuck. Not fitted: a coarse sensor's jumps are tens. */
  jump: 100,
  /** A step is jitter below this share of the sensor's smallest. Not fitted, like the rest here. */
  jitter: 0.1,
  /** For a sensor that mostly rests, it must also be below this share of the value. */
  jitterOfValue: 0.0001,
  /** A sensor is coarse if its range holds at most this many of its smallest steps. */
  levels: 20,
  /** For how many days a calm spell can hold a coarse sensor still. */
  calmDays: 7,
  /** A run is marked from its start if it proves stuck within this many values. A replay holds that many back. */
  hindsight: 1000,
};

/** A value far beyond the whole fleet's, from a sensor whose own past does not vouch for it. */
export const IMPLAUSIBLE = {
  /** In the fleet's standard deviations. */
  deviations: 60,
  /** How many times further for a variable that has mostly been 0, so that its scale is not known. */
  fromZero: 200,
  /** After this many readings that vary and stay together, the level is taken for the sensor's own. */
  readings: 10,
};

export const COUNTER = {
  /** A rise is a leap if it is this many times the fastest that the counter has risen. */
  leap: 8,
  /** The share of that rate that is forgotten with each reading. */
  forgetting: 0.0002,
  /** The reading at which a counter that goes on from a new total is accepted. */
  readings: 3,
};

/** When so much of a device is broken that its other values are not to be trusted. */
export const DEVICE_FAULT = {
  /** This many of its sensors, and at least half, must be at fault. */
  sensors: 3,
  /** For this many readings in a row. */
  readings: 3,
};

/** A sensor that slowly parts from its peers. */
export const DRIFT = {
  /** It takes this many devices to tell which of them moved. */
  leastPeers: 4,
  /** Minutes between the values that are used. */
  everyMinutes: 10,
  /** The time constant of each of two smoothing passes, which leave a fifth of a daily cycle. */
  smoothingHours: 8,
  /** Hours after which a sensor's offset from its peers is taken as usual. */
  settlingHours: 24,
  /** Hours after which it is judged. */
  leastHours: 48,
  /** The usual offset is an average over at most this many hours. */
  memoryHours: 240,
  /** In mean deviations from the usual offset, how far a drifting sensor is from it. */
  deviations: 7,
  /** The deviation is taken for larger by this many hours over those that it was measured on. */
  cautionHours: 48,
  /** And in widths. */
  widths: 0.2,
  /** And in large steps, so that a gust or a plume that passes one device is no drift. */
  steps: 3,
  /** In mean deviations, the most of a departure that is learned as usual. */
  clip: 2,
  /** The share of that limit within which it is back. */
  back: 0.6,
  /** The peers' level is used only if it is from within this many hours of the reading. */
  freshHours: 3,
};

/** The sample of a group's devices that stands for all of them. Gates see them as of the last exchange. */
export const PEERS = {
  /** Its size, which is smaller for devices with very many variables. */
  devices: 24,
  /** A peer leaves the sample once it has missed this many exchanges and this many of its own readings. */
  silentExchanges: 60,
  silentIntervals: 10,
  /** One device weighs no more in the model than this many that report at the usual pace. */
  mostWeight: 4,
};

/** Readings that are much older than the device's newest. */
export const BACKLOG = {
  /** In the device's intervals, how much older. */
  intervals: 2,
  /** After this many such readings in a row, they are taken for the live ones. */
  takeOver: 100,
  /** A gap of up to this many days may yet be filled, so it is no evidence that a jump was real. */
  days: 7,
};
