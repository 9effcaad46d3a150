import { DRIFT } from '../../parameters/checks.js';
import type { Peer, PeerSensor } from '../../peer.js';
import { medianOf } from '../../../maths/numbers.js';
import { HOUR } from '../../../time.js';

/** The peers' smoothed level of a variable, and their usual deviation from it. */
export interface PeerLevel {
  readonly level: number;
  readonly deviation: number;
}

/** What the peers have shown of one variable. Each figure is worked out when it is first asked for. */
interface Summary {
  readonly sensors: readonly { readonly peer: Peer; readonly sensor: PeerSensor }[];
  level?: PeerLevel | null;
  longestRun?: number;
}

/** It takes this many devices to say what is usual among them. */
const LEAST_FOR_A_MEDIAN = 3;

/** What one group's sampled devices have in common. A device may be among its own peers. */
export class PeerView {
  private readonly summaries = new Map<number, Summary>();
  /** The median time of their last readings, or NaN. */
  private readonly time: number;
  /** Their median time between readings, or 0 where that is unknown. */
  readonly interval: number;

  constructor(private readonly peers: readonly Peer[]) {
    this.time = peerMedian(peers, ({ time }) => time ?? NaN) ?? NaN;
    this.interval = peerMedian(peers, ({ interval }) => interval || NaN) ?? 0;
  }

  get size(): number {
    return this.peers.length;
  }

  /** The median width of their usual ranges, or 0. With too few peers, one device would speak for all. */
  width(key: number): number {
    if (this.peers.length < DRIFT.leastPeers) return 0;
    return peerMedian(this.summary(key).sensors, ({ sensor }) => sensor.high - sensor.low) ?? 0;
  }

  /** In milliseconds, the longest genuine run of the median peer. Infinite unless most of them have moved. */
  longestRun(key: number): number {
    const summary = this.summary(key);
    return (summary.longestRun ??=
      peerMedian(summary.sensors, ({ peer, sensor }) =>
        sensor.resolution > 0 && peer.interval > 0 ? sensor.longestRun * peer.interval : Infinity,
      ) ?? Infinity);
  }

  /** Whether most of them, and two at least, have shifted just now or have had a range of `span` before. */
  haveMoved(key: number, span: number): boolean {
    const { sensors } = this.summary(key);
    // Of two or three devices, one with a wide range says little about another.
    const wide = this.peers.length < DRIFT.leastPeers ? Infinity : span;
    const moved = sensors.filter(
      ({ sensor }) => sensor.shifted || sensor.high - sensor.low >= wide,
    );
    return moved.length >= 2 && 2 * moved.length > sensors.length;
  }

  /** Their level at about `time`. Null if too few have reported near then. */
  level(key: number, time: number): PeerLevel | null {
    if (!this.isFresh(time)) return null;
    const summary = this.summary(key);
    if (summary.level !== undefined) return summary.level;
    const current = summary.sensors.filter(({ peer }) => this.isFresh(peer.time ?? NaN));
    // A peer whose offset is still settling only repeats the others' level, so it counts only if too few
    // have settled.
    const settled = peerMedian(current, ({ sensor }) =>
      sensor.deviation === null ? NaN : (sensor.level ?? NaN),
    );
    const level = settled ?? peerMedian(current, ({ sensor }) => sensor.level ?? NaN);
    const deviation = peerMedian(current, ({ sensor }) => sensor.deviation ?? NaN) ?? 0;
    return (summary.level = level === undefined ? null : { level, deviation });
  }

  private isFresh(time: number): boolean {
    return Math.abs(time - this.time) <= Math.max(DRIFT.freshHours * HOUR, 2 * this.interval);
  }

  private summary(key: number): Summary {
    let summary = this.summaries.get(key);
    if (!summary) {
      const sensors = [];
      for (const peer of this.peers) {
        const sensor = peer.sensors.find((each) => each.key === key);
        if (sensor) sensors.push({ peer, sensor });
      }
      summary = { sensors, level: undefined, longestRun: undefined };
      this.summaries.set(key, summary);
    }
    return summary;
  }
}

function peerMedian<T>(items: readonly T[], valueOf: (item: T) => number): number | undefined {
  return medianOf(items, valueOf, LEAST_FOR_A_MEDIAN);
}
