/** Takes history straight into the lake. It is a replay whose rows are kept, so it uses no queue and tells nobody. */
import type { Stack } from '../store/stack.js';
import type { Incident } from '../model/incident.js';
import { isReading, type Reading, type Unreadable, type Verdict } from '../model/reading.js';
import { asRecorded } from '../model/recorded.js';
import { recordVerdict } from '../engine/records.js';
import { decodeSnapshot, encodeSnapshot } from '../formats/model/index.js';
import { openIncidents } from '../engine/health/index.js';
import type { TaughtModel } from '../engine/taught/model.js';
import { openAlarms } from '../engine/rules/watch.js';
import type { Draft, Hindsight } from '../model/annotation.js';
import { hindsightOf, revisedVerdict, type Revision } from '../model/revision.js';
import type { Row } from '../model/row.js';
import { judgedRow, unjudgedRowMaker } from '../store/rows.js';
import { addRows } from '../store/lake/add-rows.js';
import type { Lake } from '../store/lake/lake.js';
import { fullRows } from '../store/lake/seal.js';
import { appendHindsight } from '../store/shards/outbox.js';
import { DAY } from '../time.js';
import { Replay, type Decision } from './replay.js';

/** What an imported row has in place of a topic. */
const IMPORTED = 'weir import';

/** This share of the judged rows waits for the next commit, since later readings can still revise them. */
const KEPT_BACK = 0.2;

export interface Imported {
  readonly stored: number;
  /** Readings that the lake had already. */
  readonly known: number;
  /** Rows that could not be read, or have no time. */
  readonly skipped: number;
}

interface Judged {
  readonly reading: Reading & { readonly time: number };
  readonly partition: string;
  readonly number: number;
  verdict: Verdict;
  /** Those that this reading closed. */
  readonly incidents: Incident[];
}

export class Import {
  readonly counts = { stored: 0, known: 0, skipped: 0 };
  private readonly replay: Replay;
  private readonly met = new Set<string>();
  /** The rows that are still to be written, all together and by device. */
  private readonly judged: Judged[] = [];
  private readonly byDevice = new Map<string | null, Judged[]>();
  private readonly hindsight: Draft<Hindsight>[] = [];

  /** @param model The stack's. Without one, the history makes the stack's first. */
  constructor(
    private readonly stack: Stack,
    private readonly lake: Lake,
    private readonly model: Uint8Array | undefined,
    taught?: TaughtModel,
  ) {
    this.replay = new Replay(stack.config, {
      snapshot: model && decodeSnapshot(model),
      model: taught,
      onDecision: (decision) => this.keep(decision),
      onRevision: (revision) => this.revise(revision),
      onIncident: (incident) =>
        incident.closedAt !== null && this.judged.at(-1)?.incidents.push(incident),
    });
  }

  async add(rows: readonly (Reading | Unreadable)[]): Promise<void> {
    const readings = rows.filter((row): row is Reading => isReading(row) && row.time !== null);
    this.counts.skipped += rows.length - readings.length;
    await this.meet(readings);
    for (const reading of readings) this.replay.push(reading);
    const most = fullRows(this.stack.config.variables.length) / 2;
    if (this.judged.length >= most)
      await this.write(Math.ceil((1 - KEPT_BACK) * this.judged.length));
  }

  async finish(): Promise<Imported> {
    this.replay.finish();
    await this.write(this.judged.length);
    await this.leavePasts();
    const { stored, known } = this.counts;
    if (!this.model && stored + known >= this.stack.config.gate.warmup) await this.endWarmup();
    return this.counts;
  }

  /** A device goes on from where an earlier import left it, if these readings follow that. */
  private async meet(readings: readonly Reading[]): Promise<void> {
    const firstTimes = new Map<string, number>();
    for (const { device, time } of readings) {
      if (device === null || this.met.has(device)) continue;
      this.met.add(device);
      firstTimes.set(device, time ?? 0);
    }
    for (const state of await this.stack.devices.readMany([...firstTimes.keys()])) {
      const { health, newest } = state;
      const follows = newest !== null && newest < (firstTimes.get(health.device) ?? 0);
      if (follows && health.heardAt === null)
        Object.assign(this.replay.fleet.device(health.device), state);
    }
  }

  private keep({ row: number, reading, verdict, gate }: Decision): void {
    const timed = reading as Judged['reading'];
    const partition =
      verdict.partition ?? gate?.route(timed, null) ?? this.stack.config.partitions[0].name;
    const judged = { reading: timed, partition, number, verdict, incidents: [] };
    this.judged.push(judged);
    const own = this.byDevice.get(timed.device) ?? [];
    if (own.push(judged) === 1) this.byDevice.set(timed.device, own);
  }

  private revise(revision: Revision): void {
    const own = this.byDevice.get(revision.device) ?? [];
    let i = own.length - 1;
    for (; i >= 0 && own[i].reading.time >= revision.first; i--) {
      own[i].verdict = revisedVerdict(
        this.stack.config.variables,
        own[i].reading,
        own[i].verdict,
        revision,
      );
    }
    if (i < 0) this.hindsight.push(...hindsightOf(revision, own.at(0)?.reading.time));
  }

  /** An incident is recorded before the row that closed it, so an interruption loses none and a repeat adds none. */
  private async write(count: number): Promise<void> {
    const { stack, replay } = this;
    const { type } = stack.config;
    const written = this.judged.splice(0, count);
    const last = written.at(-1)?.number ?? 0;
    for (const [device, own] of this.byDevice)
      this.byDevice.set(
        device,
        own.filter(({ number }) => number > last),
      );

    const rows = written.map(this.rowMaker());
    const stored = await addRows(this.lake, rows, async (isNew) => {
      for (const incident of written.flatMap((own, i) =>
        own.incidents.length > 0 && isNew(rows[i]) ? own.incidents : [],
      )) {
        await stack.health.incidents.put({
          ...incident,
          type,
          group: replay.fleet.device(incident.device).health.group,
        });
      }
    });
    if (stored > 0) await appendHindsight(stack, this.hindsight);
    this.hindsight.length = 0;
    this.counts.stored += stored;
    this.counts.known += rows.length - stored;
  }

  /** A row counts as received when it was read, and is kept as long from today as one that arrives now. */
  private rowMaker(): (judged: Judged) => Row {
    const { config } = this.stack;
    const [unjudged, now] = [unjudgedRowMaker(config), Date.now()];
    return ({ reading, verdict, partition, number }) => {
      const { device, time, inputFindings } = reading;
      const receivedAt = Math.min(Math.floor(time), now);
      const recorded = asRecorded(verdict, config.gate);
      if (device !== null)
        recordVerdict(
          this.replay.fleet.device(device),
          config.variables,
          { input: reading, time, receivedAt },
          recorded,
        );
      const longer = (days?: number): number | undefined =>
        days && days + Math.ceil((now - receivedAt) / DAY);
      const { readingsDays, quarantineDays } = config.weir.retention;
      const retention = {
        readingsDays: longer(readingsDays),
        quarantineDays: longer(quarantineDays),
      };
      const origin = { source: IMPORTED, topic: IMPORTED, home: null, receivedAt, index: number };
      return judgedRow(
        { retention },
        unjudged(origin, reading),
        inputFindings,
        recorded,
        partition,
      );
    };
  }

  /**
   * A device that is live keeps its state. Any other is not expected, and so not silent, until it is first heard.
   * An alarm that is open at the end is told when a live reading carries it on.
   */
  private leavePasts(): Promise<void> {
    return this.stack.devices.change([...this.met], (fleet, names) => {
      for (const name of names) {
        const [present, past] = [fleet.device(name), this.replay.fleet.device(name)];
        if ((present.newest ?? -Infinity) >= (past.newest ?? -Infinity)) continue;
        if (present.health.heardAt !== null) present.newest = past.newest;
        else {
          for (const { alarm } of openAlarms(past.health))
            Object.assign(alarm.report ?? {}, { isUntold: true });
          fleet.replace(name, {
            ...past,
            health: { ...past.health, heardAt: null },
            erasedAt: present.erasedAt,
          });
          fleet.report(openIncidents(past.health), true);
        }
      }
    });
  }

  private endWarmup(): Promise<void> {
    const { snapshots } = this.stack;
    const { snapshot } = this.replay;
    return snapshots.update(['model'], ({ model }) =>
      model || !snapshot ? undefined : { model: encodeSnapshot(snapshot), held: undefined },
    );
  }
}
