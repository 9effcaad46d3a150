/**
 * How often something is heard from: a device, or one of its variables. Gaps are kept as levels, which are
 * small whole numbers: 0 is one second, and every four double it.
 */
import { clamp } from '../../maths/numbers.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../time.js';
import { RHYTHM } from '../parameters/health.js';

export interface Rhythm {
  /** Counts the five-minute periods in which it was heard, up to `KNOWN`, and after that the days. */
  experience: number;
  /** The level of its longest gap, which falls by one a day. */
  longest: number;
  /** The level of its median gap, leaving out those within a burst. */
  usual: number;
  /** Rises with each gap that is near the usual one, up to `MOST_STEADY`, and falls with each other. */
  steadiness: number;
}

const PERIOD = 5 * MINUTE;
/** The `experience` at which a rhythm is known: an hour if it is steady, and otherwise a day and a night more. */
const KNOWN = 12;
const KNOWN_IF_UNSTEADY = KNOWN + 2;
const MOST_STEADY = 7;
/** A gap that is this many levels below the longest, a 32nd of it, is within a burst. */
const BURST = 20;

/** The longest gap of each level, in milliseconds. */
const GAPS = Array.from({ length: 128 }, (_, level) => Math.round(SECOND * 2 ** (level / 4)));

export function newRhythm(): Rhythm {
  return { experience: 0, longest: 0, usual: 0, steadiness: 0 };
}

export function longestGap({ longest }: Rhythm): number {
  return GAPS[longest];
}

export function isKnown(rhythm: Rhythm): boolean {
  return rhythm.experience >= (isSteady(rhythm) ? KNOWN : KNOWN_IF_UNSTEADY);
}

/** For how many milliseconds it may be away, which is `least` at least. */
export function allowedGap(rhythm: Rhythm, least: number): number {
  return Math.max(
    isKnown(rhythm) ? least : RHYTHM.unknownHours * HOUR,
    RHYTHM.longestGaps * GAPS[rhythm.longest],
    RHYTHM.usualGaps * GAPS[rhythm.usual],
  );
}

/**
 * Learns from a gap that ends `now`. For a steady rhythm a gap counts only up to `allowed`, so that one
 * outage does not hide the next. A pause that comes every night is still learned in a few nights.
 */
export function recordGap(rhythm: Rhythm, gap: number, now: number, allowed: number): void {
  const isNewDay = crosses(DAY, gap, now);
  const level = levelOf(Math.min(gap, isSteady(rhythm) ? allowed : Math.max(allowed, DAY)));
  rhythm.longest = Math.max(level, rhythm.longest - Number(isNewDay));
  const counts = rhythm.experience < KNOWN ? crosses(PERIOD, gap, now) : isNewDay;
  if (counts && rhythm.experience < KNOWN_IF_UNSTEADY) rhythm.experience++;
  if (level <= rhythm.longest - BURST) return;

  const off = level - rhythm.usual;
  rhythm.steadiness = clamp(rhythm.steadiness + (Math.abs(off) <= 1 ? 1 : -1), 0, MOST_STEADY);
  rhythm.usual += rhythm.steadiness > 0 ? Math.sign(off) : off;
}

function isSteady({ steadiness }: Rhythm): boolean {
  return 2 * steadiness > MOST_STEADY;
}

function crosses(period: number, gap: number, now: number): boolean {
  return Math.floor(now / period) > Math.floor((now - gap) / period);
}

function levelOf(gap: number): number {
  return clamp(Math.ceil(4 * Math.log2(gap / SECOND)), 0, GAPS.length - 1);
}
