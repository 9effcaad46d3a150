/** What the clean feed says about stored readings. */
import { halvedToFit } from '../../collections.js';
import type { Config, WeirConfig } from '../../config/config.js';
import type { Value } from '../../model/reading.js';
import { unitIn, unitOf } from '../../model/units/recorded.js';
import { PUBLISHED_VERSIONS } from '../../formats/published.js';
import { LIMITS } from '../../limits.js';
import type { OutgoingReading } from '../../model/stored-reading.js';
import { levelNames } from '../../topic-filter.js';
import { iso } from '../../time.js';
import { feedTemplate, topicMaker } from '../../config/feed-topic.js';

export interface FeedPublication {
  readonly topic: string;
  readonly payload: string;
  /** The reading's. */
  readonly time: number;
}

interface JudgedValue {
  readonly variable: string;
  /** Null if it is withheld. Observe-only mode withholds nothing, so there a bad value is published. */
  readonly value: Value;
  readonly quality: 'good' | 'notJudged' | 'suspect' | 'bad';
  readonly reason?: string;
  readonly unit?: string;
}

/** One for each reading, or for each value if the template has `{variable}`. */
export function feedPublications(
  config: WeirConfig,
  type: string,
  readings: readonly OutgoingReading[],
): FeedPublication[] {
  const template = feedTemplate(config.name, config.feed);
  const makeTopic = topicMaker(template);
  const isByValue = levelNames(template).includes('variable');
  // A type that has been removed can still have readings on their way.
  const { variables = [] } = config.deviceTypes.find((own) => own.type === type) ?? {};
  const declared = new Map(variables.map((variable) => [variable.name, variable]));

  return readings.flatMap((reading) => {
    const { key, partition, device, time, id, flag, tags, amends, revision } = reading;
    const header = {
      ...{ v: PUBLISHED_VERSIONS.feed, key, type, partition, device, time: iso(time) },
      ...{ id, tags, flag: flag ?? undefined, amends, revision },
    };
    const topicOf = (variable: string | null): string => {
      const own = { ...tags, type, partition, device, variable };
      const levels = new Map<string, string | null>(Object.entries(own));
      return makeTopic((name) => levels.get(name) ?? null);
    };
    const values = judgedValues(reading, declared);
    if (!isByValue) {
      // So much text can pass IoT Core's limit. The values are then shared out.
      return halvedToFit(values, (some) => payloadOf(header, some), fits).map((payload) => ({
        topic: topicOf(null),
        payload,
        time,
      }));
    }
    return values.map((value) => ({
      topic: topicOf(value.variable),
      payload: JSON.stringify({ ...header, ...value }),
      time,
    }));
  });
}

/** A variable that the reading lacks is left out, so that it blanks no consumer's last value. */
function judgedValues(
  { values, marks, units }: OutgoingReading,
  declared: ReadonlyMap<string, Config['variables'][number]>,
): JudgedValue[] {
  return Object.entries(values).flatMap(([variable, value]) => {
    const mark = marks?.find((own) => own.variable === variable);
    if (value === null && !mark?.withheld) return [];
    const settings = declared.get(variable);
    const quality = mark?.quality ?? (settings?.weight === 0 ? 'notJudged' : 'good');
    const unit = unitIn({ units }, variable) ?? (settings && unitOf(settings));
    return [{ variable, value, quality, reason: mark?.reason, unit }];
  });
}

function payloadOf(header: object, values: readonly JudgedValue[]): string {
  const byVariable = (field: keyof JudgedValue): object | undefined => {
    const present = values.filter((own) => own[field] !== undefined);
    if (present.length === 0) return undefined;
    return Object.fromEntries(present.map((own) => [own.variable, own[field]]));
  };
  return JSON.stringify({
    ...header,
    values: byVariable('value') ?? {},
    qualities: byVariable('quality') ?? {},
    reasons: byVariable('reason'),
    units: byVariable('unit'),
  });
}

const fits = (payload: string): boolean => Buffer.byteLength(payload) <= LIMITS.payloadBytes;
