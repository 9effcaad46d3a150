/** The parameters of incidents. They decide what an operator is told, and change no verdict. */

/** When a device, or one of its variables, is overdue. */
export const RHYTHM = {
  /** In its longest recent gap, how long it may be away. */
  longestGaps: 3,
  /** And at least this many of its usual gaps, so that a few lost messages are no incident. */
  usualGaps: 5,
  /** A device is not silent sooner than this, nor a variable missing. */
  silentMinutes: 10,
  missingMinutes: 60,
  /** A device whose rhythm is not known yet may be away for this long. It covers a weekend. */
  unknownHours: 72,
};

/** When findings become an incident, and when it is over. */
export const INCIDENT = {
  /** It opens once this many readings have shown the fault, over at least this long. Peers take a few readings to show that a shift is shared. */
  readings: 8,
  minutes: 50,
  /** Or once this many have, however fast they came. */
  manyReadings: 30,
  /** A fault that has not opened is forgotten after this many good readings in a row. */
  forgetReadings: 48,
  /** An incident closes after this many good readings in a row. */
  recoveryReadings: 6,
  /** They must also span as long as the fault lasted, up to this. */
  recoveryHours: 6,
  /** And this many times the longest lull after which it came back, up to `mostHours`. */
  lulls: 16,
  mostHours: 120,
  /** It takes up to this many readings of another kind to change an incident's kind. */
  kindReadings: 4,
};

/** When a device's clock is wrong. */
export const CLOCK = {
  /** How far its times may be ahead of their arrival, and how far behind. */
  aheadMinutes: 15,
  behindMinutes: 55,
  /** They may also be behind by this many of its intervals, as those of a coarse clock are. */
  behindIntervals: 2,
  /** A device whose times gain on their arrival by this share of the time that passes is sending a backlog. */
  catchingUp: 0.1,
};
