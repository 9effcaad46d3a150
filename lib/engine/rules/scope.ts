import { parseCondition } from '../../config/expression/terms.js';
import type { Variable } from '../../config/variables.js';
import type { Finding } from '../../model/finding.js';
import type { Recalled } from '../../model/history.js';
import type { Reading } from '../../model/reading.js';
import { Evaluator, numberOfText, type Input } from './evaluate.js';
import { newRecalled } from './recall.js';
import { Slot, STANDING } from './slot.js';

export interface Condition {
  readonly register: number;
  /** The variables that it names. */
  readonly slots: readonly Slot[];
}

/** The values that conditions see. Compile each with `condition`, `read` a reading, and then `ask` each. */
export class Scope {
  private readonly evaluator = new Evaluator();
  private readonly slots: Slot[] = [];
  private readonly tags: { readonly name: string; readonly register: number }[] = [];
  /** The variables that have an `onlyWhen`. */
  private readonly switches: { readonly slot: Slot; readonly onlyWhen: Condition }[] = [];
  /** The worst standing among the values present, and the one that the registers were last loaded for. */
  private worst: number = STANDING.absent;
  private loaded = -1;

  constructor(private readonly variables: readonly Variable[]) {}

  condition(text: string): Condition {
    const slots: Slot[] = [];
    const term = parseCondition(text, { variables: this.variables });
    const register = this.evaluator.add(term, (input) => this.bind(input, slots));
    return { register, slots };
  }

  /** From now on `read` follows that variable, and its `onlyWhen`. */
  slot(index: number): Slot {
    let slot = this.slots.find((each) => each.index === index);
    if (slot) return slot;
    this.slots.push((slot = new Slot(this.variables[index], index, this.evaluator.newRegister())));
    const { onlyWhen } = slot.variable;
    if (onlyWhen !== undefined) this.switches.push({ slot, onlyWhen: this.condition(onlyWhen) });
    return slot;
  }

  /**
   * @param tolerated The worst standing that it may use.
   * @returns 1 if it holds, 0 if it does not, and NaN if that is not known.
   */
  ask(condition: Condition, tolerated: number): number {
    const level = tolerated < this.worst ? tolerated : this.worst;
    if (level !== this.loaded) this.load(level);
    return this.evaluator.registers[condition.register];
  }

  /** Changes nothing but the scope. */
  read(
    reading: Reading,
    time: number,
    memory: readonly Recalled[],
    findings: readonly Finding[],
  ): void {
    const { slots, tags, switches } = this;
    for (let i = 0; i < tags.length; i++) {
      const text = reading.tags?.[tags[i].name];
      this.evaluator.registers[tags[i].register] =
        typeof text === 'string' ? numberOfText(text) : NaN;
    }
    for (let i = 0; i < slots.length; i++)
      slots[i].read(reading, time, recalledOf(memory, slots[i], i), findings);
    this.unload();
    if (switches.length === 0) return;
    // All are asked first, so that their order does not matter.
    for (const { slot, onlyWhen } of switches)
      slot.isIdle = this.ask(onlyWhen, STANDING.doubted) === 0;
    for (const { slot } of switches) if (slot.isIdle) slot.standing = STANDING.absent;
    this.unload();
  }

  /** Records the reading that was read last. */
  remember({ values }: Reading, memory: Recalled[]): void {
    const { slots } = this;
    if (memory.length !== slots.length || slots.some(({ key }, i) => memory[i].key !== key))
      matchSlots(memory, slots);
    let sent = 0;
    for (let i = 0; i < values.length; i++) if (values[i] !== null) sent++;
    for (let i = 0; i < slots.length; i++) slots[i].record(memory[i], sent <= 1);
  }

  private bind(input: Input, named: Slot[]): number {
    const register = this.evaluator.newRegister();
    if (input.op === 'tag') {
      this.tags.push({ name: input.name, register });
      return register;
    }
    const slot = this.slot(input.index);
    if (!named.includes(slot)) named.push(slot);
    if (input.op === 'variable') return slot.register;
    const known = slot.rates.find(({ over }) => over === input.over);
    if (!known) slot.rates.push({ over: input.over, register, value: NaN });
    return known?.register ?? register;
  }

  /** Makes the next `ask` evaluate again. */
  private unload(): void {
    const { slots } = this;
    this.loaded = -1;
    this.worst = STANDING.trusted;
    for (let i = 0; i < slots.length; i++) {
      const { standing } = slots[i];
      if (standing > this.worst && standing !== STANDING.absent) this.worst = standing;
    }
  }

  /** Evaluates every condition, with any value of a worse standing than `level` as unknown. */
  private load(level: number): void {
    const { slots } = this;
    const { registers } = this.evaluator;
    this.loaded = level;
    for (let i = 0; i < slots.length; i++) {
      const { register, operand, standing, rates } = slots[i];
      registers[register] = standing > level ? NaN : operand;
      for (let k = 0; k < rates.length; k++)
        registers[rates[k].register] = standing > level ? NaN : rates[k].value;
    }
    this.evaluator.run();
  }
}

/** Puts the memory in the order of the slots, after the rules or the variables have changed. */
function matchSlots(memory: Recalled[], slots: readonly Slot[]): void {
  const kept = slots.map((slot, i) => recalledOf(memory, slot, i) ?? newRecalled(slot.key));
  memory.splice(0, memory.length, ...kept);
}

function recalledOf(memory: readonly Recalled[], { key }: Slot, i: number): Recalled | undefined {
  return memory[i]?.key === key ? memory[i] : memory.find((recalled) => recalled.key === key);
}
