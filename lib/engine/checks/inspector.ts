import type { Variable } from '../../config/variables.js';
import { findingFor, isBad, isFault, NO_FINDINGS, type Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Reading, Value } from '../../model/reading.js';
import { newSensor, sensorKey, sensorOf, type Sensor } from '../../model/sensor.js';
import { isMissing } from '../../model/values.js';
import { holdsNumbers } from '../../config/kinds.js';
import { clamp } from '../../maths/numbers.js';
import type { Parameters } from '../parameters/index.js';
import { NO_MARKING, type Marker, type Marking } from '../rules/marks.js';
import type {
  Break,
  Check,
  FleetRange,
  JudgedVariable,
  Observation,
  SensorRevision,
  Submitted,
} from './check.js';
import { isBroken } from './faults/device-fault.js';
import { NO_REVISIONS } from './hindsight.js';
import { LEARNED, LIMITS } from './index.js';
import { outOfRange, range } from './limits/range.js';
import { recordValue } from './sensor/baseline.js';
import { breakOf } from './sensor/corroboration.js';
import { findMixUp } from './sensor/mix-up.js';
import { observe } from './sensor/observe.js';
import type { PeerView } from './sensor/peers.js';

/** Values are cut off here for the learned checks, so that no difference of two can overflow. */
const LARGEST = 1e300;

export interface InspectorOptions {
  readonly parameters: Parameters;
  /** Where the fleet's values of each variable lie. Null leaves the learned checks out. */
  readonly fleet: ((variable: Variable) => FleetRange | null) | null;
  /** The user's rules and `onlyWhen`, if there are any. */
  readonly marker?: Marker | null;
}

/** What the checks made of one reading. */
export interface Inspection {
  /** At most one for each variable, in their order. */
  readonly findings: readonly Finding[];
  /** Whether any of them is the sender's, the decoder's or a rule's, and bad. */
  readonly brokeRule: boolean;
  /** For each variable, what the learned checks were given; null if they did not judge it. */
  readonly observations: readonly (Observation | null)[];
  readonly revisions: readonly SensorRevision[];
  readonly marking: Marking;
}

/** The checks that apply to one variable. */
interface Plan {
  readonly variable: Variable;
  readonly rules: readonly Check<Submitted>[];
  readonly subject: JudgedVariable | null;
  readonly learned: readonly Check<Observation>[];
  /** Those of them that an uneventful value needs. */
  readonly routine: readonly Check<Observation>[];
}

/** Findings at the index of their variable. Most readings have none, and need no array. */
type Found = (Finding | undefined)[];

/** Runs the checks over each value of a reading. */
export class Inspector {
  private readonly plans: readonly Plan[];
  private readonly parameters: Parameters;
  private readonly unobserved: readonly null[];
  private readonly marker: Marker | null;

  constructor(
    variables: readonly Variable[],
    { parameters, fleet, marker = null }: InspectorOptions,
  ) {
    this.marker = marker;
    this.parameters = parameters;
    this.unobserved = variables.map(() => null);
    const heaviest = Math.max(...variables.map(({ weight }) => weight));
    const wanted = Object.keys(LEARNED).filter((name) => !parameters.checks.without.includes(name));
    this.plans = variables.map((variable) => {
      const learned = wanted
        .map((name) => LEARNED[name])
        .filter((check) => check.appliesTo(variable));
      const leniency = Math.sqrt(heaviest / variable.weight);
      const isJudged = fleet && holdsNumbers(variable) && variable.weight > 0;
      return {
        variable,
        rules: LIMITS.filter((rule) => rule.appliesTo(variable)),
        subject: isJudged
          ? { variable, key: sensorKey(variable), leniency, fleet: fleet(variable) }
          : null,
        learned,
        routine: learned.filter((check) => !check.onlyEventful),
      };
    });
  }

  /** Changes nothing. */
  inspect(reading: Reading, history: DeviceHistory | null, peers: PeerView): Inspection {
    const { plans } = this;
    const marking = this.marker?.inspect(reading, history) ?? NO_MARKING;
    let found: Found | undefined;
    for (let i = 0; i < plans.length; i++) {
      const { variable } = plans[i];
      const finding = graver(
        applyRules(variable, rulesFor(plans[i], i, marking), reading.values[i], reading, history),
        findingFor(marking.findings, variable),
      );
      if (finding) (found ??= [])[i] = finding;
    }
    const brokeRule = found?.some((finding) => finding?.quality === 'bad') ?? false;

    // All of them first, since a learned check may look at the reading's other values.
    const observations = this.observeAll(reading, found, marking, history, peers);
    let revisions: readonly SensorRevision[] = NO_REVISIONS;
    for (let i = 0; i < plans.length; i++) {
      const observation = observations[i];
      if (!observation) continue;
      if (!observation.uneventful) observation.mixUp = findMixUp(observation);
      const checks = checksFor(plans[i], observation);
      const finding = gravestFinding(checks, observation);
      const { leap, repeatsSince } = observation.sensor;
      if (leap || (finding && repeatsSince !== null)) {
        const own = checks.flatMap((check) => check.revise?.(observation, finding) ?? []);
        revisions = [...revisions, ...own];
      }
      if (!finding || (found?.[i] && !isFault(finding))) continue;
      (found ??= [])[i] = { ...finding, value: reading.values[i] };
    }
    return { findings: listed(found), brokeRule, observations, revisions, marking };
  }

  /** Records a reading in the history that it was inspected against, whatever its verdict was. */
  update(
    history: DeviceHistory,
    reading: Reading,
    { findings, observations, marking }: Inspection,
  ): void {
    const { plans } = this;
    const { values } = reading;
    this.marker?.update(history, reading, marking);
    for (let i = 0; i < plans.length; i++) {
      const { variable } = plans[i];
      const rules = rulesFor(plans[i], i, marking);
      const finding = findingFor(findings, variable);
      for (let k = 0; k < rules.length; k++) {
        rules[k].update?.({ variable, value: presentValue(variable, values[i]), history }, finding);
      }
      const observation = observations[i];
      if (!observation) continue;
      const learned = checksFor(plans[i], observation);
      for (let k = 0; k < learned.length; k++) learned[k].update?.(observation, finding);
      recordValue(observation, finding);
      if (history.sensors?.[i] !== observation.sensor) this.keep(history, i, observation.sensor);
    }
  }

  /** Compares each number that broke no rule with its sensor's past. */
  private observeAll(
    { time, values }: Reading,
    found: Found | undefined,
    { idle }: Marking,
    history: DeviceHistory | null,
    peers: PeerView,
  ): Inspection['observations'] {
    const { plans, parameters } = this;
    const observations: (Observation | null)[] = this.unobserved.slice();
    const breaks: Break[] = [];
    const context = { parameters, time, peers, observations, breaks, brokenSensors: 0 };
    for (let i = 0; i < plans.length; i++) {
      const { variable, subject } = plans[i];
      const value = presentValue(variable, values[i]);
      if (!subject || typeof value !== 'number' || found?.[i]?.quality === 'bad') continue;
      if (idle.length > 0 && idle.includes(i)) continue;
      const number = clamp(value, -LARGEST, LARGEST);
      const sensor =
        sensorOf(history?.sensors, i, subject.key) ?? unknownSensor(subject.key, number);
      const observation = observe(subject, context, number, sensor);
      observations[i] = observation;
      if (observation.uneventful) continue;
      const broke = breakOf(observation);
      if (broke) breaks.push(broke);
      if (isBroken(observation)) context.brokenSensors++;
    }
    return observations;
  }

  /** Adds a sensor, and puts the others in today's order of the variables. Those of removed variables go. */
  private keep(history: DeviceHistory, index: number, sensor: Sensor): void {
    history.sensors = this.plans.map(({ subject }, i) =>
      i === index ? sensor : subject && sensorOf(history.sensors, i, subject.key),
    );
  }
}

/** A finding that came with the reading stands, unless it is a mere doubt and a rule is broken. */
function applyRules(
  variable: Variable,
  rules: Plan['rules'],
  sent: Value,
  { inputFindings }: Reading,
  history: DeviceHistory | null,
): Finding | null {
  const given = inputFindings ? findingFor(inputFindings, variable) : null;
  if (given?.quality === 'bad') return given;
  if (rules.length === 0 && Number.isFinite(sent)) return given;
  const value = presentValue(variable, sent);
  if (value !== null && !Number.isFinite(value) && holdsNumbers(variable))
    return outOfRange(variable, value);
  return gravestFinding(rules, { variable, value, history }) ?? given;
}

/** While a variable's `onlyWhen` is false, only its range is checked. */
function rulesFor({ rules }: Plan, index: number, { idle }: Marking): Plan['rules'] {
  return idle.length > 0 && idle.includes(index) ? rules.filter((rule) => rule === range) : rules;
}

function graver(first: Finding | null, second: Finding | null): Finding | null {
  return first && (!second || isBad(first) || !isBad(second)) ? first : second;
}

function listed(found: Found | undefined): readonly Finding[] {
  return found?.filter((finding) => finding !== undefined) ?? NO_FINDINGS;
}

function checksFor({ learned, routine }: Plan, { uneventful }: Observation): Plan['learned'] {
  return uneventful ? routine : learned;
}

function presentValue(variable: Variable, value: Value): Value {
  return isMissing(variable, value) ? null : value;
}

/** The first bad finding, or else the first suspect one. `LEARNED` lists departures before mere doubts. */
function gravestFinding<Subject>(
  checks: readonly Check<Subject>[],
  subject: Subject,
): Finding | null {
  let doubt: Finding | null = null;
  for (let i = 0; i < checks.length; i++) {
    const finding = checks[i].inspect(subject);
    if (finding && isBad(finding)) return finding;
    doubt ??= finding;
  }
  return doubt;
}

function unknownSensor(key: number, value: number): Sensor {
  const sensor = newSensor(key, value, null);
  sensor.readings = sensor.run = 0;
  return sensor;
}
