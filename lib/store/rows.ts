/** Makes a row of a judged reading. The gate and a release both do. */
import type { Config, WeirConfig } from '../config/config.js';
import type { Finding } from '../model/finding.js';
import { isIdentifiable, type Reading } from '../model/reading.js';
import type { RecordedVerdict } from '../model/recorded.js';
import { unitsOf } from '../model/units/recorded.js';
import { shortHash } from '../hash.js';
import type { Row, RowFinding } from '../model/row.js';
import { compareText } from '../text.js';
import { timeKey } from '../formats/keys.js';

/** The message that a reading came in, and where in it. */
export interface Origin extends Pick<Row, 'receivedAt' | 'topic' | 'home' | 'index'> {
  /** Names the message, the same on every redelivery. */
  readonly source: string;
}

/** What is known of a reading before the gate has seen it. */
export type UnjudgedRow = Omit<
  Row,
  'partition' | 'score' | 'findings' | 'objection' | 'keptDays' | 'knownAs'
>;

export function unjudgedRowMaker({
  variables,
}: Config): (origin: Origin, reading: Reading) => UnjudgedRow {
  const units = unitsOf(variables);
  return ({ source, receivedAt, topic, home, index }, reading) => {
    const { device, id, tags, inputFindings } = reading;
    const time = Math.floor(reading.time ?? receivedAt);
    const values = Object.fromEntries(variables.map(({ name }, i) => [name, reading.values[i]]));
    const key = isIdentifiable(reading)
      ? rowKey({ device, time, id, values, tags }, inputFindings)
      : rowKey({ device, time, id: `${source}-${index}`, values, tags });
    return { key, device, time, receivedAt, index, topic, home, id, tags, values, units };
  };
}

/**
 * @param given What was known of its values before the gate saw them.
 * @param partition Where it lies, whatever its verdict.
 */
export function judgedRow(
  { retention }: Pick<WeirConfig, 'retention'>,
  { key, device, time, receivedAt, index, topic, home, id, tags, values, units }: UnjudgedRow,
  given: readonly Finding[] | undefined,
  { verdict, score, reason, detail, marks }: RecordedVerdict,
  partition: string,
): Row {
  const rejects = verdict !== 'accepted';
  const keptDays = rejects ? retention.quarantineDays : undefined;
  const findings = marks?.map((mark) => findingOf(mark, given, rejects));
  const objection =
    reason === null ? undefined : { reason, detail: detail ?? '', rejects, keptDays };
  return {
    key,
    device,
    time,
    receivedAt,
    index,
    topic,
    home,
    partition,
    id,
    tags,
    score,
    values,
    units,
    findings,
    objection,
    keptDays: retention.readingsDays,
  };
}

export type RowMaker = (
  origin: Origin,
  reading: Reading,
  verdict: RecordedVerdict,
  partition: string,
) => Row;

export function rowMaker(config: Config): RowMaker {
  const unjudged = unjudgedRowMaker(config);
  return (origin, reading, verdict, partition) =>
    judgedRow(config.weir, unjudged(origin, reading), reading.inputFindings, verdict, partition);
}

/**
 * The same for every copy of a reading, whatever other variables are configured. The values are part
 * of it, so that a coarse clock or a reused id cannot make a different reading vanish.
 *
 * @param given What was known of its values before the gate saw them.
 */
export function rowKey(
  { device, time, id, values, tags = {} }: Pick<Row, 'device' | 'time' | 'id' | 'values' | 'tags'>,
  given: readonly Pick<Finding, 'variable' | 'quality' | 'value'>[] = [],
): string {
  const sorted = (entries: [string, unknown][]): unknown[] =>
    entries.sort(([a], [b]) => compareText(a, b));
  const content = [
    id,
    sorted(Object.entries(values).filter(([, value]) => value !== null)),
    sorted(Object.entries(tags)),
  ];
  const key =
    timeKey(time) + shortHash(device ?? '', 6) + shortHash(JSON.stringify([device, content]));
  if (given.length === 0) return key;
  const marks = given.map((finding): [string, unknown] => [
    finding.variable,
    [finding.quality, finding.value],
  ]);
  return `${key}-${shortHash(JSON.stringify(sorted(marks)), 8)}`;
}

/**
 * A key without the part that comes from its sender's marks. Earlier releases could drop those marks,
 * so a copy of a row that they stored is recognised by this too.
 */
export function stemOf(key: string): string {
  return `${key.split('-')[0]}-`;
}

/** A rejected reading's bad values stay withheld if a person accepts the rest of it. */
function findingOf(
  mark: RowFinding,
  given: readonly Finding[] | undefined,
  isRejected: boolean,
): RowFinding {
  const { variable, quality, reason, withheld } = mark;
  const sent =
    reason === 'unreadable'
      ? given?.find((finding) => finding.variable === variable)?.value
      : undefined;
  const isWithheld = withheld || (isRejected && quality === 'bad' && reason !== 'required');
  return { ...mark, withheld: isWithheld, sent };
}
