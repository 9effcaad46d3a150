/** What is said of stored values after their arrival. Annotations are only ever appended. */
import * as z from 'zod';
import * as is from './fields.js';
import { QUALITIES } from './finding.js';

/** Some of one device's values. */
const stretch = z.object({
  device: is.textOrNull,
  /** Null for all of its variables. */
  variable: is.textOrNull,
  /** The first reading time that it covers. */
  from: is.number,
  /** The first reading time that it leaves out. Null if it has no end. */
  to: is.numberOrNull,
});

const signature = z.object({ author: is.text, note: is.text });

/** Sets the quality of every value in its stretch. */
const flag = z.object({
  kind: z.literal('flag'),
  quality: z.enum(QUALITIES),
  /** Leaves out the values that are bad already, so that a whole month can be passed and keep its spikes withheld. */
  exceptBad: is.boolean.optional(),
});

/** Makes each number `number × scale + offset`, plus a share of `drift` that grows from 0 to 1. */
const correction = z.object({
  kind: z.literal('correct'),
  scale: is.number,
  offset: is.number,
  drift: is.number,
  /** For an angle, whose result is brought back between 0 and 360. */
  wraps: is.boolean.optional(),
  /** The variable's unit when the correction was made, which its terms are in. */
  unit: is.text.optional(),
});

const releasedValue = z.object({
  /** The key of its row. */
  key: is.text,
  /** Null for a rejected reading as a whole. */
  variable: is.textOrNull,
  /** What is still held against it, if anything. */
  mark: z.object({ quality: is.quality, reason: is.text }).optional(),
  /** What it is now read as, if it could not be read on arrival. */
  value: is.value.optional(),
  /** The unit that it really was in, if the configuration had that wrong. */
  unit: is.textOrNull.optional(),
});

/** Messages that could not be read on arrival and have become rows since, each by its id in the quarantine. */
const payloads = is.list(z.object({ id: is.text, reason: is.text }));

/** Takes back what was held against values, and leaves all others of its stretch as they are. */
const release = z.object({
  kind: z.literal('release'),
  /** Every finding with one of these reasons is taken back. */
  reasons: is.list(is.text),
  /** The keys of rows in which such a finding stands all the same. */
  spared: is.list(is.text).optional(),
  values: is.list(releasedValue),
  payloads,
});

/** Cancels an edit or an undo, and has its stretch. */
const undo = z.object({ kind: z.literal('undo'), undoes: is.number });

/** Ends a flag that lasted until its sensor recovered. Its stretch is what the flag no longer covers. */
const recovery = z.object({ kind: z.literal('recovery'), ends: is.number });

/**
 * Stands for the deleted annotations of an erased device, so that those who have read them forget them.
 * It keeps the payloads of the device's releases, which the fleet's counts go on including.
 */
const erasure = z.object({ kind: z.literal('erasure'), removes: is.list(is.number), payloads });

/**
 * What a check found out about values after they were stored. The seal writes it into their rows, and
 * then deletes it, since a large fleet has many.
 */
const hindsight = z.object({
  kind: z.literal('hindsight'),
  variable: is.text,
  /** The reasons of the findings that it replaces. Null stands for a value that had none. */
  replaces: is.list(is.textOrNull),
  /** What is held against those values from now on. Null for nothing. */
  finding: is.finding.omit({ variable: true, value: true }).nullable(),
  /** Whether it was made in observe-only mode, and so withholds nothing. */
  observeOnly: is.boolean.optional(),
});

/** Changes a setting of a running stack. It is about no stored value, so its stretch is empty. */
const settingChange = z.object({
  kind: z.literal('set'),
  /** Its path in the configuration, such as `variables.box.max`. */
  setting: is.text,
  /** Its new value, and the deployed one that this replaces. Null stands for none. */
  value: z.unknown(),
  deployed: z.unknown(),
});

/** Installs a taught model, given as JSON, in the place of any other. Null removes it. Its stretch is empty. */
const modelChange = z.object({
  kind: z.literal('model'),
  model: is.textOrNull,
  modelId: is.textOrNull,
});

/** Withholds what a model has found in stored history. It is about `EVERY_DEVICE`, and its parts say where. */
const application = z.object({
  kind: z.literal('apply'),
  application: is.text,
  modelId: is.text,
  stretches: is.number,
});

/** For each run of bad values, in time order: the times of its first and last, and why. */
const taughtRuns = z.object({
  variable: is.text,
  firsts: is.list(is.number),
  lasts: is.list(is.number),
  details: is.list(is.text),
});

/** One device's part of an application. Its own stretch is empty, since it counts only while that does. */
const applicationPart = z.object({
  kind: z.literal('taught'),
  application: is.text,
  sensors: is.list(taughtRuns),
});

const kinds = z.discriminatedUnion('kind', [
  flag,
  correction,
  release,
  undo,
  recovery,
  erasure,
  hindsight,
  settingChange,
  modelChange,
  application,
  applicationPart,
]);

const common = stretch.extend({
  ...signature.shape,
  /** The incident that it settles. */
  incident: is.text.optional(),
});

/** `sequence` counts from 1, over all the device types of a stack. */
const appended = z.object({ sequence: is.number, type: is.text, at: is.number });

export const annotationSchema = kinds.and(common).and(appended);

export type Stretch = is.Of<typeof stretch>;
export type Signature = is.Of<typeof signature>;
export type Flag = is.Of<typeof flag>;
export type Correction = is.Of<typeof correction>;
export type Release = is.Of<typeof release>;
export type ReleasedValue = is.Of<typeof releasedValue>;
export type Hindsight = is.Of<typeof hindsight>;
export type TaughtRuns = is.Of<typeof taughtRuns>;

/** An annotation before it is appended. */
export type Draft<Kind = is.Of<typeof kinds>> = Kind & is.Of<typeof common>;

export type Annotation = Draft & is.Of<typeof appended>;
export type AnnotationOf<Kind extends Annotation['kind']> = Extract<Annotation, { kind: Kind }>;

/** What a person says of values. */
export type Edit = AnnotationOf<'flag' | 'correct' | 'release'>;

/** In the place of a device's name, which is never empty. */
export const EVERY_DEVICE = '';

export const NO_STRETCH: Stretch = { device: null, variable: null, from: 0, to: 0 };

export function isEdit(annotation: Annotation): annotation is Edit {
  return (
    annotation.kind === 'flag' || annotation.kind === 'correct' || annotation.kind === 'release'
  );
}

/** Whether a stretch has any of the times from `first` to `last`. */
export function overlaps({ from, to }: Stretch, first: number, last = first): boolean {
  return last >= from && (to === null || first < to);
}
