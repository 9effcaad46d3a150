import type { FactKind } from '../../../model/fact.js';
import { Quantity, withoutUnit } from '../values/quantity.js';
import { Fields } from './fields.js';
import type { Sample } from './sample.js';

/** A fact as its sender wrote it, before any part is checked. */
export interface RawFact {
  readonly subject: unknown;
  /** The device that the payload claims to come from. A statement about a subject claims none. */
  readonly device?: unknown;
  readonly property: unknown;
  readonly value: unknown;
  readonly kind: FactKind;
  readonly unit?: unknown;
  readonly time?: unknown;
  readonly id?: unknown;
}

/** One fact for each value of a sample. Their subject is its device, or else the publisher. */
export function factsInSample(sample: Sample, publisher: string): RawFact[] {
  const fields = new Fields(sample);
  const [device, time, id] = (['device', 'time', 'id'] as const).map((key) => fields.metadata(key));
  const named = sample.series ? sample.series.owner?.[1] : device.value;
  const subject = (named === undefined ? undefined : device.value) ?? publisher;
  const values = new Map(sample.fields);
  for (const path of [device.path, time.path, id.path, 'publisher']) values.delete(path ?? '');
  const common = {
    subject,
    device: named,
    time: time.value,
    id: id.value === subject ? undefined : id.value,
  };
  return factsInFields(values).map((fact) => ({ ...fact, ...common }));
}

/** One fact for each field that is not blank. The items of an array are members of one property. */
export function factsInFields(fields: ReadonlyMap<string, unknown>): Omit<RawFact, 'subject'>[] {
  return [...fields].flatMap(([path, field]) => {
    const value = withoutUnit(field);
    const isBlank = typeof value === 'string' && value.trim() === '';
    if (value === null || value === undefined || isBlank) return [];
    const property = path.replace(/\[\d+\]$/, '');
    const unit = field instanceof Quantity && !field.shared ? field.unit : undefined;
    return { property, value, unit, kind: property === path ? 'scalar' : 'member' };
  });
}
