import type { Random } from '../../lib/ams/random.js';
import { isReading } from '../../lib/reading.js';
import type { Decision } from '../replay/engine.js';
import type { Frame, ReportPoint } from '../web/data.js';
import { Reservoir } from './reservoir.js';

/** Some of a run's readings. Refused ones are rare and matter most, so they have room of their own. */
export class Sample {
  private readonly accepted: Reservoir<ReportPoint>;
  private readonly refused: Reservoir<ReportPoint>;

  constructor(room: { accepted: number; refused: number }, random: Random) {
    this.accepted = new Reservoir(room.accepted, random);
    this.refused = new Reservoir(room.refused, random);
  }

  add(decision: Decision): void {
    (decision.verdict.reason === null ? this.accepted : this.refused).offer(decision, keep);
  }

  /** @param share How much of the sample to give, from 0 to 1. */
  points(clock: Frame['clock'], share: number): Record<'accepted' | 'refused', ReportPoint[]> {
    const part = ({ items }: Reservoir<ReportPoint>): ReportPoint[] =>
      items
        .slice(0, Math.round(share * items.length))
        .sort((a, b) => a.row - b.row)
        .map((point) => ({ ...point, time: clock === 'row' ? point.row : point.time }));
    return { accepted: part(this.accepted), refused: part(this.refused) };
  }
}

function keep({
  row,
  reading,
  verdict: { verdict, partition, reason, detail },
}: Decision): ReportPoint {
  const { device, time } = reading;
  const values = isReading(reading) ? [...reading.values] : [];
  return { row, time, device, verdict, partition, reason, detail, values };
}
