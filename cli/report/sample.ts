import type { GateSettings } from '../../lib/config/gate.js';
import { markOf } from '../../lib/model/mark.js';
import type { Decision } from '../../lib/run/replay.js';
import type { Random } from '../../lib/maths/random.js';
import { isReading, type Verdict } from '../../lib/model/reading.js';
import type { Frame, ReportPoint } from '../web/data.js';
import { sizeOf } from './document.js';
import { badValues } from './enforced.js';
import { Reservoir } from './reservoir.js';

/** This many of the first refusals for each reason are kept, so that no sample misses a rare one. */
const EXAMPLES = 3;

/** Some of a run's readings. Refused ones are rare and matter most, so they have room of their own. */
export class Sample {
  private readonly accepted: Reservoir<ReportPoint>;
  private readonly refused: Reservoir<ReportPoint>;
  private readonly examples = new Map<string, ReportPoint[]>();

  constructor(
    room: { accepted: number; refused: number },
    random: Random,
    private readonly gate: GateSettings,
  ) {
    this.accepted = new Reservoir(room.accepted, random);
    this.refused = new Reservoir(room.refused, random);
  }

  add(decision: Decision): void {
    const make = (): ReportPoint => toPoint(decision, this.gate);
    const reason = reasonOf(decision.verdict);
    if (reason === null) return this.accepted.offer(make);
    const examples = this.examples.get(reason) ?? [];
    if (examples.length < EXAMPLES) this.examples.set(reason, [...examples, make()]);
    else this.refused.offer(make);
  }

  /** As much of the sample as fits in `bytes`, of which the refused may take half. */
  points(clock: Frame['clock'], bytes: number): Record<'accepted' | 'refused', ReportPoint[]> {
    const candidates = [...this.examples.values(), this.refused.items].flat();
    const refused = fitting(candidates, clock, bytes / 2);
    return { refused, accepted: fitting(this.accepted.items, clock, bytes - sizeOf(refused)) };
  }
}

function fitting(items: ReportPoint[], clock: Frame['clock'], bytes: number): ReportPoint[] {
  const points: ReportPoint[] = [];
  for (const item of items) {
    const point = clock === 'row' ? { ...item, time: item.row } : item;
    if ((bytes -= sizeOf(point)) < 0) break;
    points.push(point);
  }
  return points.sort((a, b) => a.row - b.row);
}

function reasonOf(verdict: Verdict): string | null {
  return verdict.reason ?? badValues(verdict).at(0)?.reason ?? null;
}

function toPoint({ row, reading, verdict: given }: Decision, gate: GateSettings): ReportPoint {
  const { device, time } = reading;
  const { verdict, partition, detail, findings = [] } = given;
  const reason = reasonOf(given);
  const values = isReading(reading) ? [...reading.values] : [];
  // A refusal's own detail says it all, so the findings' words would only take room.
  const marks = findings.map((finding) => ({
    ...markOf(finding, given, gate),
    ...(detail === null && { detail: finding.detail }),
  }));
  const point = { row, time, device, verdict, partition, reason, detail, values };
  return marks.length > 0 ? { ...point, marks } : point;
}
