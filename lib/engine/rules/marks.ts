/** What rules and `onlyWhen` say of a reading's values, before any learned check sees them. */
import type { Variable } from '../../config/variables.js';
import { isBad, NO_FINDINGS, ruleReason, type Finding } from '../../model/finding.js';
import type { DeviceHistory, Holding } from '../../model/history.js';
import type { Reading } from '../../model/reading.js';
import { isMissing } from '../../model/values.js';
import { findingOf } from '../checks/finding.js';
import type { CompiledRule, Rulebook } from './rulebook.js';
import { isRunningUp, recordRunUp } from './run-up.js';
import { STANDING, type Slot } from './slot.js';

export interface Marking {
  /** The indices of the variables whose `onlyWhen` is false, or that are still on their way to working values. */
  readonly idle: readonly number[];
  /** The bad ones first. */
  readonly findings: readonly Finding[];
  readonly holding: readonly Holding[];
}

const NONE: readonly never[] = [];
export const NO_MARKING: Marking = { idle: NONE, findings: NONE, holding: NONE };

export class Marker {
  private readonly switched: readonly Slot[];
  /** The reading that the scope is set to. */
  private current: Reading | null = null;

  private constructor(
    private readonly variables: readonly Variable[],
    private readonly book: Rulebook,
  ) {
    this.switched = variables.flatMap(({ onlyWhen }, i) => (onlyWhen ? book.scope.slot(i) : []));
  }

  /** Null where there is nothing to do. */
  static of(variables: readonly Variable[], book: Rulebook): Marker | null {
    const marker = new Marker(variables, book);
    return book.rules.length + marker.switched.length > 0 ? marker : null;
  }

  /** Changes nothing. */
  inspect(reading: Reading, history: DeviceHistory | null): Marking {
    this.read(reading, history);
    const { rules } = this.book;
    const time = reading.time ?? 0;
    const held = history?.holding ?? NONE;
    let holding: readonly Holding[] = NONE;
    let findings = NO_FINDINGS;
    for (let i = 0; i < rules.length; i++) {
      const before = held.find(({ rule }) => rule === rules[i].name);
      const holds = this.holds(rules[i], before);
      if (holds === 0 || (holds !== 1 && !outlastsUnknown(rules[i], before))) continue;
      const since = Math.min(before?.since ?? time, time);
      const isActive = !!before?.isActive || (holds === 1 && time - since >= rules[i].lasting);
      holding = [...holding, { rule: rules[i].name, since, isActive }];
      if (holds === 1 && isActive) findings = badFirst(findings, this.findings(rules[i], reading));
    }
    if (this.switched.length === 0 && holding.length === 0) return NO_MARKING;
    return { idle: this.idle(history), findings, holding };
  }

  update(history: DeviceHistory, reading: Reading, { holding }: Marking): void {
    if (this.current !== reading) this.read(reading, history);
    this.book.scope.remember(reading, (history.recalled ??= []));
    for (const slot of this.switched) recordRunUp(slot, history);
    history.holding = holding;
  }

  private idle(history: DeviceHistory | null): number[] {
    return this.switched
      .filter((slot) => slot.isIdle || isRunningUp(slot, history))
      .map(({ index }) => index);
  }

  private read(reading: Reading, history: DeviceHistory | null): void {
    this.current = reading;
    this.book.scope.read(reading, reading.time ?? 0, history?.recalled ?? NONE, NO_FINDINGS);
  }

  /** Once a rule with `until` is active, only that ends it. */
  private holds({ when, until }: CompiledRule, before: Holding | undefined): number {
    const { scope } = this.book;
    if (until && scope.ask(until, STANDING.doubted) === 1) return 0;
    return until && before?.isActive ? 1 : scope.ask(when, STANDING.doubted);
  }

  private findings({ name, settings }: CompiledRule, { values }: Reading): Finding[] {
    return this.variables.flatMap((variable, i): Finding | [] => {
      const quality = (['bad', 'suspect'] as const).find((q) =>
        settings[q]?.includes(variable.name),
      );
      const value = values[i];
      const isIdle = this.switched.some((slot) => slot.index === i && slot.isIdle);
      if (!quality || isIdle || isMissing(variable, value)) return [];
      const words = `is ${quality} by the rule ${name}: ${settings.when}`;
      return findingOf(variable, value, quality, ruleReason(name), words);
    });
  }
}

/** A missing value leaves a rule as it was. An idle one starts its `for` again. */
function outlastsUnknown({ when }: CompiledRule, before: Holding | undefined): boolean {
  return !!before && (before.isActive || !when.slots.some(({ isIdle }) => isIdle));
}

function badFirst(some: readonly Finding[], more: readonly Finding[]): Finding[] {
  return [...some, ...more].sort((a, b) => Number(isBad(b)) - Number(isBad(a)));
}
