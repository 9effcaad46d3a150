/**
 * Evaluates terms as one list of instructions on numbers, which is several times as fast as walking
 * their trees. What is not known is NaN, and a condition gives 1, 0 or NaN.
 */
import type { Term } from '../../config/expression/terms.js';
import { hash53 } from '../../hash.js';

export type Input = Extract<Term, { op: 'variable' | 'rate' | 'tag' }>;

const CODES = {
  ...{ '+': 0, '-': 1, '*': 2, '/': 3, '<': 4, '<=': 5, '>': 6, '>=': 7, '==': 8, '!=': 9 },
  ...{ '&&': 10, '||': 11, not: 12, negate: 13, abs: 14 },
} as const;

/** Texts are only compared for equality, so a hash stands for one. */
export const numberOfText = hash53;

export class Evaluator {
  /** Whoever binds an input sets its register before a run. */
  readonly registers: number[] = [NaN];
  /** An instruction is an operation's code, the registers of its two operands, and that of its result. */
  private readonly code: number[] = [];
  /** What several terms have in common is worked out once. */
  private readonly results = new Map<string, number>();

  newRegister(value = NaN): number {
    return this.registers.push(value) - 1;
  }

  /**
   * @param bind Gives the register of an input.
   * @returns The register that has the term's value after each run.
   */
  add(term: Term, bind: (input: Input) => number): number {
    if ('value' in term)
      return this.newRegister(
        typeof term.value === 'string' ? numberOfText(term.value) : term.value,
      );
    if (!('left' in term || 'of' in term)) return bind(term);
    const [a, b = 0] = ('of' in term ? [term.of] : [term.left, term.right]).map((part) =>
      this.add(part, bind),
    );
    const key = JSON.stringify(term);
    if (!this.results.has(key)) {
      this.results.set(key, this.registers.length);
      this.code.push(CODES[term.op], a, b, this.newRegister());
    }
    return this.results.get(key) as number;
  }

  run(): void {
    const { code, registers } = this;
    for (let i = 0; i < code.length; i += 4)
      registers[code[i + 3]] = operate(code[i], registers[code[i + 1]], registers[code[i + 2]]);
  }
}

/** `and` and `or` need only the side that settles them, as in SQL. */
// prettier-ignore
function operate(code: number, a: number, b: number): number {
  switch (code) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a * b;
    case 3: return b === 0 ? NaN : a / b;
    case 4: return isLess(a, b);
    case 5: return 1 - isLess(b, a);
    case 6: return isLess(b, a);
    case 7: return 1 - isLess(a, b);
    case 8: return 1 - isLess(a, b) - isLess(b, a);
    case 9: return isLess(a, b) + isLess(b, a);
    case 10: return a === 0 || b === 0 ? 0 : a * b;
    case 11: return a === 1 || b === 1 ? 1 : a + b;
    case 12: return 1 - a;
    case 13: return -a;
    default: return Math.abs(a);
  }
}

function isLess(a: number, b: number): number {
  return a < b ? 1 : a >= b ? 0 : NaN;
}
