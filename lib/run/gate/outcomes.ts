/** What a step's verdicts give: rows for the store, entries for the quarantine, and statistics for the exchange. */
import type { Config } from '../../config/config.js';
import type { Health } from '../../model/messages.js';
import { countFlagged, countWithheld } from '../../model/mark.js';
import type { Quarantined } from '../../model/quarantined.js';
import { isReading, type Verdict } from '../../model/reading.js';
import { asRecorded, type RecordedVerdict } from '../../model/recorded.js';
import type { Device } from '../../engine/device.js';
import { recordVerdict } from '../../engine/records.js';
import type { Gate } from '../../engine/gate/index.js';
import { openFaults } from '../../engine/health/index.js';
import type { Draft, Hindsight } from '../../model/annotation.js';
import { hindsightOf, revisedVerdict, type Revision } from '../../model/revision.js';
import { quarantineId, sourceOf } from '../../formats/keys.js';
import { judgedRow } from '../../store/rows.js';
import { livePartition, type StoreItem } from '../../store/store-messages.js';
import { isSentReading, type SentPayload } from '../../store/shards/parcel.js';
import { countsOf, type DeviceRank } from '../../model/tally/overview.js';
import { Tally } from '../../model/tally/tally.js';
import type { ItemArrival } from './arrivals.js';

export type Judged = readonly [arrival: ItemArrival, verdict: RecordedVerdict];

/** One device's part of a step, or that of the readings without a device. */
export interface DeviceStep {
  readonly judged: readonly Judged[];
  /** How much later it was last seen than before, in milliseconds. Null without a device. */
  readonly elapsed: number | null;
}

export class Outcomes {
  readonly steps: DeviceStep[] = [];
  readonly stored: StoreItem[] = [];
  readonly payloads: Quarantined[] = [];
  readonly hindsight: Draft<Hindsight>[] = [];
  readonly tally: Tally;
  /** The devices that have had something refused or flagged, or have just ended a run of refusals. */
  readonly worstDevices: DeviceRank[] = [];

  constructor(
    private readonly config: Config,
    private readonly gate: Gate | undefined,
  ) {
    this.tally = new Tally(config);
  }

  /** Records one device's verdicts in its counts and last values, too. */
  add(
    device: Device | null,
    verdicts: readonly (readonly [ItemArrival, Verdict])[],
    revisions: readonly Revision[],
  ): void {
    const { config } = this;
    const judged = verdicts.map(([arrival, verdict]): Judged => {
      const { input, time } = arrival;
      const revise = (so: Verdict, revision: Revision): Verdict =>
        isReading(input)
          ? revisedVerdict(config.variables, { values: input.values, time }, so, revision)
          : so;
      return [arrival, asRecorded(revisions.reduce(revise, verdict), config.gate)];
    });
    const seenBefore = device?.lastSeen ?? 0;
    let isTroubled = false;
    for (const [arrival, verdict] of judged) {
      this.keep(arrival, verdict);
      if (!device) continue;
      const runBefore = device.run;
      recordVerdict(device, config.variables, arrival, verdict);
      isTroubled ||=
        runBefore + device.run + countWithheld(verdict.marks) + countFlagged(verdict) > 0;
      const health = healthOf(device, runBefore, arrival, config.weir.summaries.unhealthyAfter);
      if (health) this.stored.push({ partition: livePartition(config, arrival.home), health });
    }
    // The rows of this step have their revisions already.
    for (const revision of revisions)
      this.hindsight.push(...hindsightOf(revision, judged[0][0].time));
    if (device && isTroubled) this.worstDevices.push(countsOf(device.health.device, device));
    this.steps.push({ judged, elapsed: device && device.lastSeen - seenBefore });
  }

  private keep({ item, input, home }: ItemArrival, verdict: RecordedVerdict): void {
    this.tally.add(verdict, isReading(input) ? input.values : [], verdict.marks);
    if (!isSentReading(item) || !isReading(input))
      return void this.payloads.push(entryOf(item as SentPayload));
    const partition =
      verdict.partition ?? this.gate?.route(input, home) ?? livePartition(this.config, home);
    this.stored.push({
      partition,
      row: judgedRow(this.config.weir, item, item.given, verdict, partition),
    });
  }
}

function entryOf(item: SentPayload): Quarantined {
  const { id, kind, verdict, score, topic, home, device, time, receivedAt } = item;
  const { reason, detail, payload } = item;
  return {
    id,
    kind,
    verdict,
    score,
    topic,
    home,
    device,
    time,
    receivedAt,
    reason,
    detail,
    payload,
  };
}

/**
 * Tells the summaries that a device is failing, each time that `every` more of its readings have
 * been refused in a row, and that it has recovered when an accepted reading ends such a run.
 */
function healthOf(
  { run, health, lastReason }: Device,
  runBefore: number,
  { item }: ItemArrival,
  every: number,
): Health | undefined {
  if (run === 0 ? runBefore < every : run % every !== 0) return undefined;
  const { time, receivedAt, index } = item;
  const { device } = health;
  return {
    source: quarantineId(sourceOf({ id: JSON.stringify([device, time]), receivedAt }), index),
    ...{ device, time, receivedAt, refusedInARow: run, reason: run === 0 ? null : lastReason },
    incidents: openFaults(health).length || undefined,
  };
}
