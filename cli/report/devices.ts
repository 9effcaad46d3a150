import type { GateSettings } from '../../lib/config/gate.js';
import { refusalsOf } from '../../lib/model/device-counts.js';
import type { Decision } from '../../lib/run/replay.js';
import type { Random } from '../../lib/maths/random.js';
import type { Frame, Report } from '../web/data.js';
import { badValues, enforced } from './enforced.js';
import { Sample } from './sample.js';

/** The worst devices that a report shows. */
const LISTED = 20;
/** The devices whose series are kept. In a larger fleet, one starts when its device joins these. */
const SAMPLED = 50;
/** The readings in each series. */
const SERIES = { accepted: 500, refused: 100 };

const NONE = { accepted: 0, rejected: 0, invalid: 0, withheld: 0, run: 0 };

type Device = typeof NONE & { readonly device: string; sample: Sample | null };

/** Counts every device's verdicts, and keeps a series for those that look like being the worst. */
export class Devices {
  private readonly devices = new Map<string, Device>();
  private readonly sampled: Device[] = [];

  constructor(
    private readonly random: Random,
    private readonly gate: GateSettings,
  ) {}

  get size(): number {
    return this.devices.size;
  }

  add(decision: Decision): void {
    const { device: name } = decision.reading;
    if (name === null) return;
    const device = this.devices.get(name) ?? this.admit(name);
    const verdict = enforced(decision.verdict);
    device[verdict]++;
    device.run = verdict === 'accepted' ? 0 : device.run + 1;
    const withheld = badValues(decision.verdict).length;
    device.withheld += withheld;
    if (!device.sample && (verdict !== 'accepted' || withheld > 0)) this.challenge(device);
    device.sample?.add(decision);
  }

  /** @param bytes The room that their series share. */
  worst(clock: Frame['clock'], bytes: number): Report['devices'] {
    const listed = [...this.devices.values()]
      .sort((a, b) => refusalsOf(b) - refusalsOf(a))
      .slice(0, LISTED);
    return listed.map(({ sample, ...counts }) => {
      const { accepted = [], refused = [] } = sample?.points(clock, bytes / listed.length) ?? {};
      return { ...counts, series: [...accepted, ...refused] };
    });
  }

  private admit(name: string): Device {
    const device: Device = { ...NONE, device: name, sample: null };
    this.devices.set(name, device);
    if (this.sampled.length < SAMPLED) this.startSample(device, this.sampled.length);
    return device;
  }

  /** A device takes the place of the best-behaved one as soon as it has had more refusals. */
  private challenge(device: Device): void {
    const best = this.sampled.reduce((a, b) => (refusalsOf(b) < refusalsOf(a) ? b : a));
    if (refusalsOf(device) <= refusalsOf(best)) return;
    best.sample = null;
    this.startSample(device, this.sampled.indexOf(best));
  }

  private startSample(device: Device, place: number): void {
    device.sample = new Sample(SERIES, this.random, this.gate);
    this.sampled[place] = device;
  }
}
