import type { Variable } from '../../config/variables.js';
import type { Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Value } from '../../model/reading.js';
import type { MixUp, Sensor } from '../../model/sensor.js';
import type { Revision } from '../../model/revision.js';
import type { PeerView } from './sensor/peers.js';

export type SensorRevision = Pick<Revision, 'variable' | 'first' | 'last' | 'replaces' | 'finding'>;

/** One way in which a value can be wrong. */
export interface Check<Subject> {
  appliesTo(variable: Variable): boolean;
  /** Set by a check that has nothing to find or record in an `uneventful` value, to save the calls. */
  readonly onlyEventful?: true;
  /** Changes nothing. */
  inspect(subject: Subject): Finding | null;
  /**
   * Changes the findings on the sensor's earlier values, by what this one shows. It changes no state, and
   * is called only while the sensor has a `leap` or a `repeatsSince`.
   */
  revise?(subject: Subject, finding: Finding | null): readonly SensorRevision[];
  /**
   * Records what `inspect` will need to know when the sensor's next value comes.
   * @param finding The value's finding, whichever check gave it.
   */
  update?(subject: Subject, finding: Finding | null): void;
}

/** What a limit that the user configured is given. */
export interface SentValue {
  readonly variable: Variable;
  /** Null if it is missing. */
  readonly value: Value;
  /** Null for a reading that is judged alone. */
  readonly history: DeviceHistory | null;
}

/** What a learned check is given: a number, and how it compares with its sensor's past. */
export interface Observation {
  readonly subject: JudgedVariable;
  readonly context: ReadingContext;
  /** If it `jitters`, this is the sensor's last value instead, so that it counts as a repeat. */
  readonly value: number;
  /** Whether it differs from the last only in digits that the sensor does not measure. */
  readonly jitters: boolean;
  /** As it was before this value. For a sensor's first value it has no readings yet. */
  readonly sensor: Sensor;
  /** `step` is the value less the sensor's last one, and `change` the value less its last one that passed. */
  readonly step: number;
  readonly change: number;
  /** Whether it is straight back from a leap. `change` is then from the value before that. */
  readonly isBack: boolean;
  /** The time since its last value in usual intervals, and at least 1. */
  readonly gap: number;
  /** The sensor's large step, widened for that gap. */
  readonly largeStep: number;
  /** The width of its usual range, or that of its peers' if theirs are wider. */
  readonly width: number;
  /** How many widths outside the usual range the value is. It is negative inside. */
  readonly excess: number;
  /** At least 1: the factor by which limits are widened while little is known of the sensor. */
  readonly caution: number;
  /** Whether the sensor's own past is enough to judge by. It is not for one that is new, or mostly rests. */
  readonly established: boolean;
  /**
   * Whether the sensor is established and healthy, and has made a usual step within its usual range. Most
   * values are.
   */
  readonly uneventful: boolean;
  /**
   * The change of unit or the swap that would explain it. This depends on the reading's other values, so
   * it is set last.
   */
  mixUp: MixUp | null;
}

/** A variable that the learned checks judge, and what the fleet has shown of it. */
export interface JudgedVariable {
  readonly variable: Variable;
  /** The key of its sensors. */
  readonly key: number;
  /** At least 1: how much more leniently it is judged for its weight. */
  readonly leniency: number;
  /** The median width of its peers' usual ranges, or 0. */
  readonly peerWidth: number;
  /** Null for one that the fleet's model does not know. */
  readonly fleet: FleetRange | null;
}

/** Where the whole fleet's values of a variable lie, in its own unit. */
export interface FleetRange {
  readonly mean: number;
  readonly deviation: number;
  /** The deviation with room for devices that sit apart, and for values that have not yet shown their range. */
  readonly wideDeviation: number;
  /** Whether it has mostly been 0, so that little is known of its scale. */
  readonly restsAtZero: boolean;
}

export interface SuddenChange {
  readonly subject: JudgedVariable;
  /** Whether it left a value that it mostly rests at, as opposed to jumping out of its usual range. */
  readonly leftRest: boolean;
}

/** What all the values of one reading share. */
export interface ReadingContext {
  readonly time: number | null;
  readonly peers: PeerView;
  /** One for each variable; null for one that is missing, already bad or not judged. */
  readonly observations: readonly (Observation | null)[];
  /** The variables that have just changed suddenly. */
  readonly suddenChanges: readonly SuddenChange[];
  /** How many of the sensors have been shifted or noisy for a while. */
  readonly brokenSensors: number;
}
