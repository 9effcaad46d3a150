/** What an operator changes for a stated time, with no deployment. */
import { typeStacks, viewsOf, type Stack } from '../../store/stack.js';
import { take } from '../../collections.js';
import type { Mute } from '../../model/notice.js';
import { UsageError } from '../../errors.js';
import { shortHash } from '../../hash.js';
import { viewOfDevice, type TypeFilter } from '../filters.js';

export interface Overrides {
  /** Null unless an operator has switched the gates to observe-only. */
  readonly observeUntil: number | null;
  /** Those in force, and those to come. */
  readonly mutes: readonly Mute[];
}

/** Give a device or a group. */
export interface MuteTarget extends TypeFilter {
  readonly device?: string;
  readonly group?: string;
}

export interface MuteRequest extends MuteTarget, Pick<Mute, 'until' | 'note'> {
  /** Default: now. */
  readonly from?: number;
}

export async function overrides(stack: Stack, filter: TypeFilter = {}): Promise<Overrides> {
  const now = Date.now();
  const views = viewsOf(stack, filter);
  const heads = await Promise.all(views.map(({ snapshots }) => snapshots.head()));
  const until = Math.max(...heads.map(({ observeUntil = 0 }) => observeUntil));
  const mutes = await take(stack.health.mutes.list());
  return {
    observeUntil: until > now ? until : null,
    mutes: mutes.filter(({ until, type }) => until > now && type === (filter.type ?? type)),
  };
}

/**
 * Holds back notifications for a window, beside any other that the target has. Incidents are still
 * recorded. What is left to tell of them is sent when it ends.
 *
 * @returns One for each device type that has the target.
 */
export async function mute(stack: Stack, request: MuteRequest): Promise<Mute[]> {
  const { from = Date.now(), until, note } = request;
  checkEnd(until, Math.max(from, Date.now()));
  const [scope, name] = targetOf(request);
  const views =
    scope === 'device'
      ? [await viewOfDevice(stack, name, request)]
      : viewsOf(stack, request).filter(({ config }) => config.groups.some((g) => g.name === name));
  if (views.length === 0) throw new UsageError(`The configuration has no group "${name}".`);

  const mutes = views.map(({ config: { type } }) => ({ type, scope, name, from, until, note }));
  for (const one of mutes) await stack.health.mutes.put(muteKey(one), one);
  return mutes;
}

/** Ends all of a target's mutes, those to come too. @returns false if it had none. */
export async function unmute(stack: Stack, target: MuteTarget): Promise<boolean> {
  const [scope, name] = targetOf(target);
  const { mutes } = await overrides(stack, target);
  const isChosen = (one: Mute): boolean =>
    one.scope === scope && one.name === name && one.type === (target.type ?? one.type);
  await stack.health.mutes.removeWhere(isChosen);
  return mutes.some(isChosen);
}

/**
 * Has every gate store all that it can read, and only flag what it would have refused. It holds for
 * each batch that starts after this resolves.
 *
 * @param until Null ends it now.
 */
export async function observeOnly(stack: Stack, until: number | null): Promise<void> {
  if (until !== null) checkEnd(until, Date.now());
  for (const { snapshots } of typeStacks(stack))
    await snapshots.update([], () => ({ observeUntil: until ?? undefined }));
}

function muteKey({ type, scope, name, from, until }: Mute): string {
  return `${type}#${scope}#${shortHash(name)}#${from}#${until}`;
}

function targetOf({ device, group }: MuteTarget): [Mute['scope'], string] {
  if (device !== undefined && group === undefined) return ['device', device];
  if (group !== undefined && device === undefined) return ['group', group];
  throw new UsageError('Name either a device or a group.');
}

function checkEnd(until: number, start: number): void {
  if (until > start && !Number.isNaN(new Date(until).getTime())) return;
  throw new UsageError('The end must be a time in the future, and after the start.');
}
