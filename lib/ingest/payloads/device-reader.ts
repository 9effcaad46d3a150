import type { PayloadSettings } from '../../config/payload.js';
import { Problem } from './problem.js';
import type { Fields } from './samples/fields.js';
import type { Sample } from './samples/sample.js';
import {
  measurementsApart,
  seriesName,
  varyingTags,
  type Series,
  type Tag,
} from './samples/series.js';
import type { VariableFinder } from './samples/variable-finder.js';
import { isSender, Senders } from './senders.js';
import type { Origin } from './topics.js';
import { readText } from './values/text.js';

/** What is known of a whole message. */
export interface Source extends Origin {
  /** The tags that differ between its series. */
  readonly varying?: ReadonlySet<string>;
  /** What stands for each series that only its measurement tells from another. */
  readonly apart?: ReadonlyMap<Series, Series>;
  /** Its dialect guessed different devices, which would be merged if the topic named them. */
  readonly hasSeveralGuesses?: boolean;
}

interface Whose<Device = string | null | Problem> {
  readonly device: Device;
  /** Why the sender may not speak for that device. */
  readonly refusal?: Problem;
  /** Tags of a series that are not in the device's name. Storing them keeps its points apart. */
  readonly tags?: readonly Tag[];
}

/** Decides whose a reading is, from its payload and its topic. */
export class DeviceReader {
  private readonly senders: Senders;

  constructor(
    private readonly settings: PayloadSettings,
    private readonly finder: VariableFinder,
  ) {
    this.senders = new Senders(settings);
  }

  sourceOf(origin: Origin, samples: readonly Sample[]): Source {
    const all = samples.flatMap(({ series }) => series ?? []);
    const apart = measurementsApart(all);
    const varying = varyingTags(all.map((series) => apart.get(series) ?? series));
    const guesses = samples.filter(({ isDeviceGuessed, series }) => isDeviceGuessed && !series);
    const hasSeveralGuesses = guesses.some(({ device }) => device !== guesses[0].device);
    return { ...origin, varying, apart, hasSeveralGuesses };
  }

  /** For a reading in the form that `weir send` publishes, which may say that it has no device. */
  ofFinished(named: string | null, source: Source): Whose<string | null> {
    if (this.settings.device !== false) {
      return { device: named, refusal: this.senders.refusal(source, named) };
    }
    // Weir's own topics have the name escaped.
    return {
      device: named !== null && source.isOwn && isSender(source, named) ? named : source.device,
    };
  }

  ofSample({ series: sent, isDeviceGuessed }: Sample, fields: Fields, source: Source): Whose {
    const series = sent && (source.apart?.get(sent) ?? sent);
    const { value, path } = this.finder.metadata(fields, 'device');
    const isDialects = path === undefined && this.settings.device !== false;
    const isOverruled = isDialects && isDeviceGuessed === true && this.beatsGuesses(source);
    if (series && isDialects) return this.ofSeries(series, isOverruled, source);

    const named = isOverruled ? null : readText('device', value);
    if (named instanceof Problem) return { device: named };
    const tags = series && tagsBesides(series, named ?? source.device);
    return { device: named ?? source.device, refusal: this.senders.refusal(source, named), tags };
  }

  /** A topic's `{device}` beats a dialect's guess, unless it is a gateway's name. */
  private beatsGuesses(source: Source): boolean {
    return !!source.isDeviceNamed && !source.hasSeveralGuesses && !this.senders.isGateway(source);
  }

  /** A series such as `pi/location=hall` belongs to the device `pi`, which may therefore send it. */
  private ofSeries(series: Series, isOverruled: boolean, source: Source): Whose {
    const named = isOverruled ? null : readText('device', series.owner?.[1]);
    if (named instanceof Problem) return { device: named };
    const owner = named ?? source.device;
    const tags = tagsBesides(series, owner);
    // A lone tag only describes the device, unless it has several values in this message.
    const isAlone = series.tags.length + Number(series.owner !== undefined) === 1;
    if (owner !== null && isAlone && !tags.some(([name]) => source.varying?.has(name))) {
      return { device: owner, refusal: this.senders.refusal(source, named), tags };
    }
    const device = readText('device', seriesName(owner, tags));
    return { device, refusal: this.senders.refusal(source, named) };
  }
}

/** The tags of a series, but for an owner that has this name. */
function tagsBesides({ owner, tags }: Series, name: string | null): readonly Tag[] {
  return owner && readText('device', owner[1]) !== name ? [owner, ...tags] : tags;
}
