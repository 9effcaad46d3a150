/** The parameters of what the model learns after the warm-up. */

/** How fast old statistics fade. The longer of the two half-lives holds. */
export const FORGETTING = {
  /** In accepted readings. */
  halfLifeReadings: 4000,
  /** In exchanges, so that even a very busy fleet remembers more than its last minute. */
  halfLifeExchanges: 120,
  /** A quiet partition keeps the weight of this many readings. */
  leastWeight: 30,
  /** In standard units, the variance of a variable that returns after a long absence. */
  absentVariance: 4,
};

/**
 * When a move of the whole fleet is taken for the new normal. A fleet that all reports is accepted
 * again within 5 exchanges of 50 readings.
 */
export const REGIME = {
  /** Most readings must have been outliers for this many exchanges. */
  leastExchanges: 3,
  /** And there must have been this many outliers. */
  leastOutliers: 100,
  /** This many outliers are enough to tell a move from a stuck sensor. */
  tellingOutliers: 20,
  /** The candidate lapses when the good readings of one exchange outnumber its outliers by this many. */
  calmReadings: 10,
  /** A device that has been silent for this many exchanges has no say in whether the fleet moved. */
  silentExchanges: 60,
  /** A stuck sensor is further than this from normal, in standard deviations. */
  stuckDistance: 2,
  /** And its spread is under this, in standard deviations. */
  stuckSpread: 0.05,
  /** The share of the outliers, the worst, that is left out of an adopted regime. */
  trimmed: 0.1,
  /** The least share of the statistics that an adopted regime gets. */
  adoptedShare: 1 / 3,
};

/** When one device is leaving the fleet, so that nothing is learned from it. */
export const DEVICE_DRIFT = {
  /** The recent average of a device's level score spans about this many readings. */
  recentReadings: 20,
  /** And its usual average this many. */
  usualReadings: 1000,
  /** In spreads of the level score, how far the recent average must be above the usual one. */
  threshold: 0.7,
  /** In spreads, the most that one reading counts above the usual, so that one spike is no drift. */
  clip: 4,
  /** For this many exchanges a drifting device is a sign that the whole fleet may be moving. */
  rememberedExchanges: 120,
  /** The largest share of the devices that can drift and still count as alone. One of three always does. */
  loneShare: 1 / 8,
  /** In spreads. A device whose first `recentReadings` are this unusual on average has a baseline of its own. */
  apart: 2,
  /** Such a device is judged by its steps alone, and by this many spreads more leniently, since they are unlike the fleet's too. */
  apartMargin: 1,
  /** It is judged with the fleet again once its recent average is under this. */
  rejoined: 1,
};

/** States that devices visit too seldom for a partition to form, such as a standby pump's running. */
export const RARE_STATES = {
  /** In spreads of the level score: a reading above `far` is away from the fleet, and one under `back` has returned. */
  far: 5,
  back: 2,
  /** A stay must last this many readings. */
  leastReadings: 2,
  /** A state is known once it has been visited on this many occasions. */
  visits: 2,
  /** It reaches this many of the fleet's standard deviations on each axis, and this share of its distance from the fleet. */
  deviations: 3,
  share: 0.15,
  /** How many states are remembered. */
  kept: 16,
};

/** When an axis is taken to have been fitted to junk. */
export const HEALING = {
  /** Its spread must be this many times the whole range that the sampled sensors trust. */
  ranges: 5,
  /** How often to look. */
  everyExchanges: 10,
};
