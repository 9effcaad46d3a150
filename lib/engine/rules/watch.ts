/** Follows a device's readings for the rules that raise alarms. It needs no model, so it runs in the warm-up too. */
import { groupOf } from '../../config/groups.js';
import type { Finding } from '../../model/finding.js';
import type { Incident } from '../../model/incident.js';
import type { Reading } from '../../model/reading.js';
import { DEFAULT_TYPE } from '../../names.js';
import { DAY, MINUTE } from '../../time.js';
import type { DeviceHealth, HealthSetup } from '../health/state.js';
import { minuteOf } from '../health/wording.js';
import {
  holds,
  incidentOfAlarm,
  newAlarm,
  recordHolding,
  recordNotHolding,
  type Alarm,
} from './alarm.js';
import { rulebooksOf, type Rulebook } from './rulebook.js';
import type { Stream, Watch } from './streams.js';

/** A device whose time stands still for this long, while its messages go on, has a stopped clock. */
const STOPPED = 5 * MINUTE;
/** A time that is this far beyond both its arrival and the reading before is not believed. */
const WILD = DAY;
/** A backlog has ended after this many live readings in a row. */
const BACKLOG_KEPT = 20;
/** After this many old readings in a row they are the live ones: the device's clock was set back. */
const TAKE_OVER = 100;

/**
 * @param findings None in the warm-up.
 * @param changes Is given the alarms that the reading opens and closes.
 */
export function watchReading(
  setup: HealthSetup,
  health: DeviceHealth,
  reading: Reading,
  receivedAt: number,
  findings: readonly Finding[],
  changes: Incident[],
): void {
  const book = rulebooksOf(setup, groupOf(setup, reading)).alarms;
  if (book.rules.length === 0 && !health.watch) return;

  const sent = reading.time ?? receivedAt;
  const watch = (health.watch ??= { live: newStream(sent, receivedAt), backlog: null });
  const time = sent > Math.max(receivedAt, watch.live.time) + WILD ? watch.live.time : sent;
  const stream =
    time >= watch.live.time && !watch.backlog
      ? watch.live
      : streamOf(health, time, receivedAt, changes);

  if (time > stream.time) {
    stream.time = time;
    stream.receivedAt = receivedAt;
  }
  const stoppedFor = receivedAt - stream.receivedAt;
  const now = stream.time + (stoppedFor > STOPPED ? stoppedFor : 0);
  if (now > stream.now) {
    stream.now = now;
    stream.started = 0;
  }
  book.scope.read(reading, stream.now, stream.recalled, findings);
  advance(setup, health, book, stream, changes);
  book.scope.remember(reading, stream.recalled);
  if (book.rules.length === 0 && !watch.backlog) health.watch = undefined;
}

/** Every alarm of a device that has opened, as it stands. */
export function openAlarms(health: DeviceHealth): { alarm: Alarm; incident: Incident }[] {
  const { device, overdue, heardAt } = health;
  const silence =
    overdue && heardAt ? `${device} has been silent since ${minuteOf(heardAt)} UTC` : undefined;
  return streamsOf(health)
    .flatMap(({ alarms }) => alarms)
    .flatMap((alarm) => {
      const incident = incidentOfAlarm(device, alarm, null, silence);
      return incident ? { alarm, incident } : [];
    });
}

/** If its rule still holds, the next reading starts another. */
export function closeAlarm(health: DeviceHealth, alarm: Alarm, at: number): Incident[] {
  for (const { alarms } of streamsOf(health))
    if (alarms.includes(alarm)) alarms.splice(alarms.indexOf(alarm), 1);
  return closed(health, alarm, at);
}

function advance(
  { type = DEFAULT_TYPE }: HealthSetup,
  health: DeviceHealth,
  { scope, rules }: Rulebook,
  stream: Stream,
  changes: Incident[],
): void {
  const { now } = stream;
  const { live } = health.watch as Watch;
  let kept = 0;
  for (let i = 0; i < rules.length; i++) {
    const rule = rules[i];
    let alarm = alarmOf(stream, rule.name);
    if (holds(scope, rule, alarm !== undefined)) {
      // An old reading from the time of a live alarm is part of that.
      if (!alarm && stream !== live && (alarmOf(live, rule.name)?.startedAt ?? Infinity) <= now)
        continue;
      if (!alarm) {
        const nth = ++stream.started * (stream === live ? 1 : -1);
        stream.alarms.push((alarm = newAlarm(rule, now, nth)));
      }
      if (recordHolding(alarm, rule, now, type, health.device))
        changes.push(incidentOfAlarm(health.device, alarm, null) as Incident);
      kept++;
    } else if (alarm && recordNotHolding(alarm, scope, rule, now)) {
      changes.push(...closeAlarm(health, alarm, alarm.clearSince));
    } else if (alarm) kept++;
  }
  if (kept < stream.alarms.length) changes.push(...closeWithoutRule(health, stream, rules));
}

/** A rule can be removed, and a device can leave its group. */
function closeWithoutRule(
  health: DeviceHealth,
  { alarms, now }: Stream,
  rules: Rulebook['rules'],
): Incident[] {
  return alarms
    .filter((alarm) => rules.every(({ name }) => name !== alarm.rule))
    .flatMap((alarm) => closeAlarm(health, alarm, now));
}

/** @param changes Is given the closings of a backlog that has ended. */
function streamOf(
  health: DeviceHealth,
  time: number,
  receivedAt: number,
  changes: Incident[],
): Stream {
  const watch = health.watch as Watch;
  const { live } = watch;
  const closeAll = ({ alarms, now }: Stream): void => {
    for (const alarm of alarms)
      changes.push(...closed(health, alarm, alarm.clear > 0 ? alarm.clearSince : now));
  };
  if (time >= live.time) {
    const { backlog } = watch;
    if (backlog && (backlog.inARow = Math.min(backlog.inARow, 0) - 1) <= -BACKLOG_KEPT) {
      watch.backlog = null;
      closeAll(backlog);
    }
    return live;
  }
  if (watch.backlog && time < watch.backlog.time) {
    closeAll(watch.backlog);
    watch.backlog = null;
  }
  const backlog = (watch.backlog ??= { ...newStream(time, receivedAt), inARow: 0 });
  backlog.inARow = Math.max(backlog.inARow, 0) + 1;
  if (backlog.inARow < TAKE_OVER) return backlog;

  // An open alarm goes on under the new clock, so that its condition is not reported twice.
  const open = live.alarms.filter(({ report }) => report);
  const isDoubled = ({ rule }: Alarm): boolean => open.some((alarm) => alarm.rule === rule);
  closeAll({ ...backlog, alarms: backlog.alarms.filter(isDoubled) });
  const alarms = [...open, ...backlog.alarms.filter((alarm) => !isDoubled(alarm))];
  watch.backlog = null;
  return (watch.live = { ...newStream(time, receivedAt), recalled: backlog.recalled, alarms });
}

function newStream(time: number, receivedAt: number): Stream {
  return { time, receivedAt, now: time, started: 0, recalled: [], alarms: [] };
}

function streamsOf({ watch }: DeviceHealth): Stream[] {
  return !watch ? [] : watch.backlog ? [watch.live, watch.backlog] : [watch.live];
}

function alarmOf({ alarms }: Stream, rule: string): Alarm | undefined {
  return alarms.find((alarm) => alarm.rule === rule);
}

function closed({ device }: DeviceHealth, alarm: Alarm, at: number): Incident[] {
  const incident = incidentOfAlarm(device, alarm, at);
  return incident ? [incident] : [];
}
