import { oncePer } from '../../collections.js';
import { groupOf, type Group } from '../../config/groups.js';
import type { Variable } from '../../config/variables.js';
import { findingFor, isBad, isFault, NO_FINDINGS, type Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Reading, Value } from '../../model/reading.js';
import { sensorKey, sensorOf, type Sensor } from '../../model/sensor.js';
import { isMissing } from '../../model/values.js';
import { holdsNumbers } from '../../config/kinds.js';
import { clamp } from '../../maths/numbers.js';
import type { Peer } from '../peer.js';
import { Marker, NO_MARKING, type Marking } from '../rules/marks.js';
import { rulebooksOf } from '../rules/rulebook.js';
import type { GateSetup } from '../setup.js';
import type {
  SuddenChange,
  Check,
  FleetRange,
  JudgedVariable,
  Observation,
  SensorRevision,
  SentValue,
} from './check.js';
import { isBroken } from './faults/device-fault.js';
import { NO_REVISIONS } from './hindsight.js';
import { LEARNED, LIMITS } from './index.js';
import { outOfRange, range } from './limits/range.js';
import { blankSensor, recordValue } from './sensor/baseline.js';
import { suddenChangeOf } from './sensor/corroboration.js';
import { findMixUp } from './sensor/mix-up.js';
import { observe } from './sensor/observe.js';
import { PeerView } from './sensor/peers.js';

/** Values are cut off here for the learned checks, so that no difference of two can overflow. */
const LARGEST = 1e300;

/** Where the fleet's values of a variable lie, if its model knows. */
type FleetRanges = (variable: Variable) => FleetRange | null;

/** What the checks made of one reading. */
export interface Inspection {
  /** At most one for each variable, in their order. */
  readonly findings: readonly Finding[];
  /** Whether a value is bad before any learned check: by its sender, the decoder, a limit or a rule. */
  readonly hasInvalidValue: boolean;
  /** For each variable, what the learned checks were given; null if they did not judge it. */
  readonly observations: readonly (Observation | null)[];
  readonly revisions: readonly SensorRevision[];
  readonly marking: Marking;
}

/** The checks that apply to one variable. */
interface Plan {
  readonly limits: readonly Check<SentValue>[];
  readonly learned: readonly Check<Observation>[];
  /** Those of the learned ones that an uneventful value needs. */
  readonly routine: readonly Check<Observation>[];
}

const planOf = oncePer((variable: Variable): Plan => {
  const learned = Object.values(LEARNED).filter((check) => check.appliesTo(variable));
  return {
    limits: LIMITS.filter((check) => check.appliesTo(variable)),
    learned,
    routine: learned.filter((check) => !check.onlyEventful),
  };
});

/** Findings at the index of their variable. Most readings have none, and need no array. */
type Found = (Finding | undefined)[];

/**
 * Gives the inspector of a reading's group, which is made when it is first needed.
 * @param fleet Null leaves the learned checks out.
 */
export function inspectorsOf(
  setup: GateSetup,
  fleet: FleetRanges | null,
  peers: readonly Peer[] = [],
): (reading: Reading) => Inspector {
  const inspectors = new Map<Group | undefined, Inspector>();
  return (reading) => {
    const group = groupOf(setup, reading);
    let inspector = inspectors.get(group);
    if (!inspector) inspectors.set(group, (inspector = new Inspector(setup, group, fleet, peers)));
    return inspector;
  };
}

/** Runs the checks over the readings of one group of devices, which share limits and are each other's peers. */
export class Inspector {
  /** Empty for the devices that are in no group. */
  readonly group: string;
  readonly variables: readonly Variable[];
  readonly peers: PeerView;
  private readonly plans: readonly Plan[];
  /** Null for a variable that the learned checks do not judge. */
  private readonly subjects: readonly (JudgedVariable | null)[];
  private readonly unobserved: readonly null[];
  /** The user's rules and `onlyWhen`, if there are any. */
  private readonly marker: Marker | null;

  constructor(
    setup: GateSetup,
    group: Group | undefined,
    fleet: FleetRanges | null,
    peers: readonly Peer[],
  ) {
    const variables = (this.variables = (group ?? setup).variables);
    this.group = group?.name ?? '';
    this.peers = new PeerView(peers.filter((peer) => peer.group === this.group));
    this.marker = Marker.of(variables, rulebooksOf(setup, group).marks);
    this.plans = variables.map(planOf);
    this.unobserved = variables.map(() => null);
    const heaviest = Math.max(...variables.map(({ weight }) => weight));
    this.subjects = variables.map((variable) => {
      if (!fleet || !holdsNumbers(variable) || variable.weight === 0) return null;
      const key = sensorKey(variable);
      const leniency = Math.sqrt(heaviest / variable.weight);
      return { variable, key, leniency, peerWidth: this.peers.width(key), fleet: fleet(variable) };
    });
  }

  /** Changes nothing. */
  inspect(reading: Reading, history: DeviceHistory | null): Inspection {
    const { plans, variables } = this;
    const marking = this.marker?.inspect(reading, history) ?? NO_MARKING;
    let found: Found | undefined;
    for (let i = 0; i < plans.length; i++) {
      const limits = limitsFor(plans[i], i, marking);
      const finding = graver(
        applyLimits(variables[i], limits, reading.values[i], reading, history),
        findingFor(marking.findings, variables[i]),
      );
      if (finding) (found ??= [])[i] = finding;
    }
    const hasInvalidValue = found?.some((finding) => finding?.quality === 'bad') ?? false;

    // All of them first, since a learned check may look at the reading's other values.
    const observations = this.observeAll(reading, found, marking, history);
    let revisions: readonly SensorRevision[] = NO_REVISIONS;
    for (let i = 0; i < plans.length; i++) {
      const observation = observations[i];
      if (!observation) continue;
      if (!observation.uneventful) observation.mixUp = findMixUp(observation);
      const checks = checksFor(plans[i], observation);
      const finding = gravestFinding(checks, observation);
      const { leap, repeatsSince } = observation.sensor;
      if (leap || (finding && repeatsSince !== null))
        revisions = revisions.concat(revisionsBy(checks, observation, finding));
      if (!finding || (found?.[i] && !isFault(finding))) continue;
      (found ??= [])[i] = { ...finding, value: reading.values[i] };
    }
    const findings = found?.filter((finding) => finding !== undefined) ?? NO_FINDINGS;
    return { findings, hasInvalidValue, observations, revisions, marking };
  }

  /** Records a reading in the history that it was inspected against, whatever its verdict was. */
  update(
    history: DeviceHistory,
    reading: Reading,
    { findings, observations, marking }: Inspection,
  ): void {
    const { plans, variables } = this;
    this.marker?.update(history, reading, marking);
    for (let i = 0; i < plans.length; i++) {
      const variable = variables[i];
      const limits = limitsFor(plans[i], i, marking);
      const finding = findingFor(findings, variable);
      for (let k = 0; k < limits.length; k++) {
        const value = presentValue(variable, reading.values[i]);
        limits[k].update?.({ variable, value, history }, finding);
      }
      const observation = observations[i];
      if (!observation) continue;
      const learned = checksFor(plans[i], observation);
      for (let k = 0; k < learned.length; k++) learned[k].update?.(observation, finding);
      recordValue(observation, finding);
      if (history.sensors?.[i] !== observation.sensor) this.keep(history, i, observation.sensor);
    }
  }

  /** Compares each number that is not yet bad with its sensor's past. */
  private observeAll(
    { time, values }: Reading,
    found: Found | undefined,
    { idle }: Marking,
    history: DeviceHistory | null,
  ): Inspection['observations'] {
    const { subjects, peers } = this;
    const observations: (Observation | null)[] = this.unobserved.slice();
    const suddenChanges: SuddenChange[] = [];
    const context = { time, peers, observations, suddenChanges, brokenSensors: 0 };
    for (let i = 0; i < subjects.length; i++) {
      const subject = subjects[i];
      const value = subject && presentValue(subject.variable, values[i]);
      if (!subject || typeof value !== 'number' || found?.[i]?.quality === 'bad') continue;
      if (idle.length > 0 && idle.includes(i)) continue;
      const number = clamp(value, -LARGEST, LARGEST);
      const sensor =
        sensorOf(history?.sensors, i, subject.key) ?? blankSensor(subject.key, number, null);
      const observation = observe(subject, context, number, sensor);
      observations[i] = observation;
      if (observation.uneventful) continue;
      const change = suddenChangeOf(observation);
      if (change) suddenChanges.push(change);
      if (isBroken(observation)) context.brokenSensors++;
    }
    return observations;
  }

  /** Adds a sensor, and puts the others in the configured order of the variables. Those of removed variables go. */
  private keep(history: DeviceHistory, index: number, sensor: Sensor): void {
    history.sensors = this.subjects.map((subject, i) =>
      i === index ? sensor : subject && sensorOf(history.sensors, i, subject.key),
    );
  }
}

/** A finding that came with the reading stands, unless it is only suspect and a limit is broken. */
function applyLimits(
  variable: Variable,
  limits: Plan['limits'],
  sent: Value,
  { inputFindings }: Reading,
  history: DeviceHistory | null,
): Finding | null {
  const given = inputFindings ? findingFor(inputFindings, variable) : null;
  if (given?.quality === 'bad') return given;
  if (limits.length === 0 && Number.isFinite(sent)) return given;
  const value = presentValue(variable, sent);
  if (value !== null && !Number.isFinite(value) && holdsNumbers(variable))
    return outOfRange(variable, value);
  return gravestFinding(limits, { variable, value, history }) ?? given;
}

/** While a variable's `onlyWhen` is false, only its range is checked. */
function limitsFor({ limits }: Plan, index: number, { idle }: Marking): Plan['limits'] {
  return idle.length > 0 && idle.includes(index)
    ? limits.filter((check) => check === range)
    : limits;
}

function graver(first: Finding | null, second: Finding | null): Finding | null {
  return first && (!second || isBad(first) || !isBad(second)) ? first : second;
}

function revisionsBy(
  checks: Plan['learned'],
  observation: Observation,
  finding: Finding | null,
): SensorRevision[] {
  return checks.flatMap((check) => check.revise?.(observation, finding) ?? []);
}

function checksFor({ learned, routine }: Plan, { uneventful }: Observation): Plan['learned'] {
  return uneventful ? routine : learned;
}

function presentValue(variable: Variable, value: Value): Value {
  return isMissing(variable, value) ? null : value;
}

/** The first bad finding, or else the first suspect one. `LEARNED` lists the more serious suspect findings first. */
function gravestFinding<Subject>(
  checks: readonly Check<Subject>[],
  subject: Subject,
): Finding | null {
  let suspect: Finding | null = null;
  for (let i = 0; i < checks.length; i++) {
    const finding = checks[i].inspect(subject);
    if (finding && isBad(finding)) return finding;
    suspect ??= finding;
  }
  return suspect;
}
