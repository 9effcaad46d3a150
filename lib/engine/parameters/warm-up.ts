/** The parameters that fit the first model. */

/** The centre, scale and resolution of a variable. */
export const AXES = {
  /** A variable needs this many values in the warm-up to be scored from the start. */
  leastValues: 20,
  /** The share of values at each end that is clipped before the scale is measured. */
  tail: 0.02,
  /** A variable comes in bursts if no more than this share of its values leave its resting value. */
  burstShare: 0.1,
  /** Such a variable is judged no more finely than this many typical bursts. */
  burstResolution: 3,
  /** In levels. It is above one, so that a seldom used level next to a common one is no outlier. */
  ordinalResolution: 1.6,
  /**
   * The scale of a variable that never moved, as a share of its value, or 1 if that is 0. Its
   * standard deviation is then about 0.6 of that. Only here do a unit and an offset matter.
   */
  constantScale: 0.05,
};

/** What is junk in the warm-up. A range is the interquartile range of a variable's distinct values. */
export const SENTINELS = {
  /** A value this many ranges beyond the others. */
  ranges: 100,
  /** Or this many, if it is repeated and is also `magnitudes` times as large as they are. */
  repeatedRanges: 20,
  magnitudes: 5,
  /** All the values of a device whose median step is this many times the usual device's whole range. */
  erraticRanges: 10,
};

export const WARM_UP = {
  /** The share of the readings that is set aside while the core of usual readings is sought. */
  trimmed: 0.2,
  /** How often the core is sought again, by the model of the last core. */
  trimPasses: 3,
  /** A device with this many readings is trimmed by itself, and so is normal wherever it sits. */
  establishedReadings: 10,
  /** The share of the core that does not move the k-means centres, unless it may be a device of its own. */
  centresTrimmed: 0.1,
  /** The share of the readings that stays out of the partitions in the end, beside those beyond the fence. */
  leftOut: 0.01,
  /** The folds of the cross-validation that gives the first scores. */
  folds: 5,
  /** How often the readings pass through the step model before its statistics have settled. */
  stepPasses: 4,
  /** The variance, in standard units, added for a variable whose every value is like the one before. */
  smoothVariance: 10,
};
