/** The parameters that turn a reading into a score. */

/**
 * The level score: how unusual a reading is for the fleet. With z in standard units, it is
 *
 *     −mixtureWeight · ln Σₖ wₖ · N(z; μₖ, Σₖ) · P(labels | k) + marginalWeight · Σⱼ (zⱼ − mⱼ)² / vⱼ
 *
 * where k is a partition, and m and v are the overall mean and variance.
 */
export const LEVEL = {
  /** The variance added to every partition, as a share of the overall variance. */
  ridge: 0.02,
  /** The weight in the score of the mixture's negative log-density. */
  mixtureWeight: 0.7,
  /** The weight of the squared distance from the overall mean, which a tight cluster of faults cannot shrink. */
  marginalWeight: 0.5,
  /** A partition weighs its size to this power, since a small one may be a cluster of faults. */
  sizePower: 2,
  /** How much the overall variance is widened for a variable that drifted throughout a frozen warm-up. */
  driftWidening: 3,
};

/** The chances of a nominal or binary variable's labels. */
export const LABELS = {
  /** The weight, in readings, of a label that was never seen. */
  unseen: 0.1,
  /** The weight, in readings, that the overall counts have in each partition's. */
  prior: 5,
};

/** The step score: how unusual the change since the device's last reading is. */
export const STEP = {
  /** The least variance of a step, as a share of the fleet's variance. So small a fault is harmless. */
  floor: 0.015,
  /** The share that the device's own steps have in the expected size of a step. The fleet's have the rest. */
  ownShare: 0.7,
  /** The weight of each new step in the device's usual step size. */
  volatilityRate: 0.15,
  /** The weight of each new value in the device's slow average. */
  baselineRate: 0.05,
  /** The share of the way back to that average that a value is expected to go in one step. */
  reversion: 0.1,
  /** In standard deviations. A larger step is doubted, and is clipped to this size for learning. */
  doubt: 3,
  /** The degrees of freedom of the multivariate Student distribution that steps are taken to follow. */
  degreesOfFreedom: 3,
  /** The share of the measured correlation between steps that is used, which keeps it invertible. */
  correlationKept: 0.95,
  /** This many readings without a variable double the variance of its next step. */
  skipsToDouble: 10,
};

/** From scores to a threshold. A spread is the distance from the median to the 90th percentile. */
export const CALIBRATION = {
  /** A histogram of fewer scores says too little to be used. */
  leastScores: 30,
  /** The least spread, so that a stream that never varies does not make every change look enormous. */
  leastSpread: 0.5,
  /** The spread that is assumed before there is any score, so that only the absurd is rejected. */
  unknownSpread: 20,
  /** Scores that are closer than this count as equal. */
  tie: 0.125,
  /**
   * How far beyond the 90th percentile scores are still recorded, in distances from the 75th to the
   * 90th. It moves out for a reject rate under 1%.
   */
  fence: 9,
  /** In spreads. Beyond this a level counts logarithmically, because a new value is not always a wrong one. */
  levelKnee: 2.5,
};

/** Which variables an outlier is blamed on. Both are in standard deviations. */
export const EXPLANATION = {
  /** After the worst variable, another is named only if it is this far from what was expected. */
  clearlyOut: 4,
  /** The half-width of the expected band. */
  band: 3,
};
