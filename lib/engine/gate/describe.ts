import { assessRegime, type Regime } from '../ams/learning/regime.js';
import { Standardiser } from '../ams/model/point.js';
import type { Snapshot } from '../ams/model/snapshot.js';
import { quantity, rounded } from '../../model/wording.js';
import type { GateSetup } from '../setup.js';
import { Gate } from './gate.js';

/** A snapshot as an operator sees it. Plain JSON. */
export interface SnapshotView {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  readonly exchanges: number;
  /** How many new regimes have been adopted. */
  readonly adoptions: number;
  /** Variables that have been seen too seldom to be judged yet. */
  readonly learning: readonly string[];
  readonly regime: RegimeView | null;
}

export interface RegimeView {
  /** `pending` awaits approval; `refused` looks like a stuck sensor, and can be approved anyway. */
  readonly status: 'pending' | 'refused';
  /** For how many exchanges most readings have been outliers. */
  readonly exchanges: number;
  /** The share of recent readings that were outliers. */
  readonly rejectedShare: number;
  /** The variables that moved, farthest first, in the user's units. */
  readonly changes: readonly RegimeChange[];
  /** The changes in words, such as "temperature moved from 20 °C to 35 °C". */
  readonly detail: string;
}

export interface RegimeChange {
  readonly variable: string;
  readonly from: number | string;
  readonly to: number | string;
  readonly stuck: boolean;
}

export function describeSnapshot(setup: GateSetup, snapshot: Snapshot): SnapshotView {
  const standardiser = new Standardiser(setup.variables, snapshot.axes);
  const regime = assessRegime(setup, snapshot);
  return {
    threshold: new Gate(setup, snapshot).threshold,
    exchanges: snapshot.exchanges,
    adoptions: snapshot.adoptions,
    learning: standardiser.newVariables.map(({ variable }) => variable.name),
    regime: regime && describeRegime(standardiser, regime),
  };
}

function describeRegime(
  standardiser: Standardiser,
  { status, regimeCandidate, moves }: Regime,
): RegimeView {
  const changes: RegimeChange[] = [];
  const phrases: string[] = [];
  for (const { axis, distance, stuck, ...ends } of moves) {
    const variable = standardiser.columns[axis]?.variable;
    if (!variable || distance < 1) continue;
    const { centre, scale } = standardiser.axes[axis];
    const [from, to] = [ends.from, ends.to].map((z) =>
      variable.type === 'ordinal'
        ? variable.levels[Math.round(centre + scale * z)]
        : rounded(centre + scale * z, scale / 3),
    );
    changes.push({ variable: variable.name, from, to, stuck });
    const [was, is] = [quantity(variable, from), quantity(variable, to)];
    phrases.push(
      `${variable.name} ${stuck ? `is stuck at ${is}, from ${was}` : `moved from ${was} to ${is}`}`,
    );
  }
  return {
    status,
    exchanges: regimeCandidate.exchanges,
    rejectedShare: regimeCandidate.outliers / regimeCandidate.judged,
    changes,
    detail: phrases.join('; ') || 'the variables vary more, or no longer together',
  };
}
