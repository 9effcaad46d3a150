/** What a person says of stored values. An edit is one record, whatever it covers, and changes no raw value. */
import { userInfo } from 'node:os';
import { viewsOf, type Stack } from '../store/stack.js';
import { take } from '../collections.js';
import type { Variable } from '../config/variables.js';
import { unitOf } from '../model/units/recorded.js';
import { holdsNumbers } from '../config/kinds.js';
import { UsageError } from '../errors.js';
import {
  EVERY_DEVICE,
  overlaps,
  type Annotation,
  type Draft,
  type Flag,
  type Signature,
  type Stretch,
} from '../model/annotation.js';
import { QUALITIES } from '../model/finding.js';
import type { EditRecord } from '../model/edit-record.js';
import type { Edits } from '../model/edits.js';
import { scan } from '../store/lake/scan.js';
import { isHeard, viewOfDevice, type TimeRange, type TypeFilter } from './filters.js';
import { viewLake } from './lake.js';

export type { EditRecord };

const LONGEST_TEXT = 1000;

export interface Signed {
  /** Default: the name of this machine's user. */
  readonly author?: string;
  readonly note?: string;
}

/** Without `to` it has no end. Readings that arrive later are covered too. */
export interface EditRequest extends TypeFilter, TimeRange, Signed {
  readonly device: string;
  readonly from: number;
  readonly note: string;
}

export interface FlagRequest extends EditRequest {
  /** Default: all of them. */
  readonly variable?: string;
  readonly as: Flag['quality'];
  /** Leaves out the values that are bad already. */
  readonly exceptBad?: boolean;
}

/** Each value becomes `value × scale + offset`, plus a drift that is 0 at `from` and `drift` at `to`. */
export interface CorrectionRequest extends EditRequest {
  readonly variable: string;
  readonly scale?: number;
  readonly offset?: number;
  readonly drift?: number;
}

/** An edit matches if it covers any time in the range. */
export interface EditFilter extends TypeFilter, TimeRange {
  readonly device?: string;
  /** Those of this variable, and those of all variables. */
  readonly variable?: string;
}

/** Sets the quality of a stretch of values, whatever the gate or an earlier edit said. */
export async function flag(stack: Stack, request: FlagRequest): Promise<EditRecord> {
  if (!QUALITIES.includes(request.as))
    throw new UsageError(`The quality must be one of ${QUALITIES.join(', ')}.`);
  const { view, stretch } = await checked(stack, request);
  const { as: quality, exceptBad } = request;
  return appendEdit(view, { kind: 'flag', quality, exceptBad, ...stretch });
}

/** Applies a calibration to a stretch of numbers, after any earlier ones. What is withheld stays so. */
export async function correct(stack: Stack, request: CorrectionRequest): Promise<EditRecord> {
  const { scale = 1, offset = 0, drift = 0, to } = request;
  if (![scale, offset, drift].every(Number.isFinite) || scale === 0) {
    throw new UsageError(
      'The scale, the offset and the drift must be numbers, and the scale cannot be 0.',
    );
  }
  if (scale === 1 && offset === 0 && drift === 0)
    throw new UsageError('Give a scale, an offset or a drift that changes the values.');
  if (drift !== 0 && to === undefined)
    throw new UsageError('A drift needs the end of its stretch.');
  const { view, stretch, variable } = await checked(stack, request);
  if (!variable || !holdsNumbers(variable))
    throw new UsageError('Name a variable whose values are numbers.');
  const terms = { scale, offset, drift, unit: unitOf(variable), wraps: variable.type === 'angle' };
  return appendEdit(view, { kind: 'correct', ...terms, ...stretch });
}

/** The latest first, with those that have been undone. */
export async function edits(stack: Stack, filter: EditFilter = {}): Promise<EditRecord[]> {
  const { device, variable, from = -Infinity, to = Infinity } = filter;
  const ofTypes = await Promise.all(
    viewsOf(stack, filter).map((view) => view.annotations.read(view.config.type)),
  );
  return ofTypes
    .flatMap((ofType) => ofType.all.flatMap((annotation) => recordOf(annotation, ofType) ?? []))
    .filter((edit) => edit.device === (device ?? edit.device) && overlaps(edit, from, to - 1))
    .filter((edit) => variable === undefined || variable === (edit.variable ?? variable))
    .sort((a, b) => Number(b.id) - Number(a.id));
}

/** Like `edits`, without the undos and what they have cancelled. */
export async function editsInForce(stack: Stack, filter: EditFilter = {}): Promise<EditRecord[]> {
  return (await edits(stack, filter)).filter(({ kind, undoneBy }) => kind !== 'undo' && !undoneBy);
}

/** Cancels an edit, a release or an undo. Undoing it again changes nothing. @returns The undo. */
export async function undoEdit(stack: Stack, id: string, signed: Signed = {}): Promise<EditRecord> {
  const edit = (await edits(stack)).find((other) => other.id === id);
  if (!edit) throw new UsageError(`There is no edit "${id}".`);
  const view = stack.ofType(edit.type);
  const undoes = Number(id);
  await view.annotations.append(edit.type, ({ all, undoneBy }) => {
    // A flag's stretch is taken as it was made, since readers may not have seen its recovery.
    const { device, variable, from, to } = all.find(({ sequence }) => sequence === undoes) ?? edit;
    return undoneBy.has(undoes)
      ? undefined
      : { kind: 'undo', undoes, device, variable, from, to, ...signatureOf(signed) };
  });
  return (await edits(view, { type: edit.type })).find(
    (other) => other.undoes === id,
  ) as EditRecord;
}

/** @throws UsageError */
export function signatureOf({ author = userName(), note = '' }: Signed): Signature {
  if (!author.trim()) throw new UsageError('The author cannot be empty.');
  if (Math.max(author.length, note.length) > LONGEST_TEXT) {
    throw new UsageError(`An author and a note can each have at most ${LONGEST_TEXT} characters.`);
  }
  return { author, note };
}

/** @param draft A function is called again if another edit gets in first. */
export async function appendEdit(
  { config, annotations }: Stack,
  draft: Draft | ((edits: Edits) => Draft),
): Promise<EditRecord> {
  const annotation = await annotations.append(
    config.type,
    typeof draft === 'function' ? draft : () => draft,
  );
  return recordOf(annotation as Annotation, await annotations.read(config.type)) as EditRecord;
}

/** @throws UsageError if the stack has no such variable. */
export function variableNamed(
  { config: { variables } }: Stack,
  name: string | undefined,
): Variable | undefined {
  const names = variables.map((variable) => variable.name);
  if (name === undefined) return undefined;
  if (names.includes(name)) return variables[names.indexOf(name)];
  throw new UsageError(`The variable must be one of ${names.join(', ')}.`);
}

async function checked(
  stack: Stack,
  request: EditRequest & { readonly variable?: string },
): Promise<{ view: Stack; variable?: Variable; stretch: Stretch & Signature }> {
  const { device, from, to = null, note } = request;
  const isTime = (time: unknown): boolean =>
    typeof time === 'number' && !Number.isNaN(new Date(time).getTime());
  if (!isTime(from) || !isTime(to ?? 0))
    throw new UsageError('The start and the end must be times, in milliseconds since 1970.');
  if (to !== null && to <= from) throw new UsageError('The start must be earlier than the end.');
  if (typeof device !== 'string') throw new UsageError('Name a device.');
  if (!note?.trim()) throw new UsageError('Say why, in a note.');
  const view = await viewOfDevice(stack, device, request, isStored);
  const variable = variableNamed(view, request.variable);
  const stretch = { device, variable: variable?.name ?? null, from, to, ...signatureOf(request) };
  return { view, variable, stretch };
}

/** A device's readings can outlast its state. */
async function isStored(view: Stack, device: string): Promise<boolean> {
  if (await isHeard(view, device)) return true;
  const rows = await take(scan(await viewLake(view), { device, of: 'all' }), 1);
  return rows.length > 0;
}

/** Undefined for the annotations that Weir makes by itself. */
function recordOf(annotation: Annotation, { ends, undoneBy }: Edits): EditRecord | undefined {
  const { sequence, type, device, variable, from, to, author, at, note, incident } = annotation;
  const terms = termsOf(annotation);
  if (!terms) return undefined;
  return {
    id: String(sequence),
    ...terms,
    type,
    device: device === EVERY_DEVICE ? null : device,
    variable,
    // A setting covers no stored value, and holds from when it was changed.
    ...(from === to ? { from: at, to: null } : { from, to: ends.get(sequence) ?? to }),
    ...{ author, at, note, undoneBy: undoneBy.get(sequence)?.toString() ?? null, incident },
  };
}

/** The fields that depend on an edit's kind. */
function termsOf(edit: Annotation): (Pick<EditRecord, 'kind'> & Partial<EditRecord>) | undefined {
  const { kind } = edit;
  if (kind === 'flag') return { kind, as: edit.quality, exceptBad: edit.exceptBad };
  if (kind === 'correct')
    return { kind, scale: edit.scale, offset: edit.offset, drift: edit.drift, unit: edit.unit };
  if (kind === 'set') return { kind, setting: edit.setting, value: edit.value };
  if (kind === 'model') return { kind, model: edit.modelId };
  if (kind === 'apply') return { kind, model: edit.modelId, stretches: edit.stretches };
  if (kind === 'undo') return { kind, undoes: String(edit.undoes) };
  return kind === 'release' ? { kind } : undefined;
}

/** A container can run as a user that has no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'unknown';
  }
}
