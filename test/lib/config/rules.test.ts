import fc from 'fast-check';
import { configOfType } from '../../../lib/config/by-type.js';
import { parseConfig } from '../../../lib/config/config.js';
import { withOnlyType } from '../../../lib/config/device-types.js';
import { ExpressionError } from '../../../lib/config/expression/syntax.js';
import { parseCondition } from '../../../lib/config/expression/terms.js';
import { Scope } from '../../../lib/engine/rules/scope.js';
import { STANDING } from '../../../lib/engine/rules/slot.js';
import { configFormat } from '../../../lib/formats/index.js';

const COLD = {
  name: 'cold',
  partitions: [{ name: 'p', topic: 'cold/{site}/{device}' }],
  variables: {
    box: {},
    'PM2.5': {},
    'air (in)': {},
    running: { type: 'binary' },
    mode: { type: 'nominal' },
    frost: { type: 'ordinal', levels: ['none', 'some', 'thick'] },
  },
};
const { variables } = parseConfig(COLD);

function evaluate(text: string, values: unknown[], tags?: object) {
  const scope = new Scope(variables);
  const condition = scope.condition(text);
  scope.read({ device: 'd', time: 0, values, tags }, 0, [], []);
  return [false, true][scope.ask(condition, STANDING.trusted)] ?? null;
}

test.each([
  ['box > -15', true],
  ['box>-15 AND running', true],
  ['not box > 0 and not running', false],
  ['not (box > 0 and running)', true],
  ['running or box > 0 and box > 0', true],
  ['!running || box = -10', true],
  ['2 + 3 * abs(box) / 5 == 8', true],
  ['-box - 1 - 1 <= 8', true],
  ['PM2.5 >= 35 and `PM2.5` != 36', true],
  [`mode == 'eco' and site != "york"`, true],
  ["frost >= 'some' and 'thick' > frost", true],
  ['running == true', true],
  ['`air (in)` > 0', null],
  ['not `air (in)` > 0', null],
  ['`air (in)` > 0 or running', true],
  ['`air (in)` > 0 and not running', false],
  ['1 / (box + 10) > 0', null],
  ["rate(box, '1h') > 0", null],
])('%s is %s', (text, expected) => {
  expect(evaluate(text, [-10, 35, null, true, 'eco', 'some'], { site: 'hull' })).toBe(expected);
});

test.each([
  ['running and bxo > -15', 'at character 13, there is no variable "bxo". Did you mean box?'],
  ['air > 1', 'at character 1, there is no variable "air"'],
  ['`air in` > 1', 'Did you mean `air (in)`?'],
  ["Site == 'a'", 'Did you mean site?'],
  ['box >', 'at character 6, a value must follow >'],
  ['box > 1 and', 'a value must follow and'],
  ['(box > 1', 'at character 9, unclosed ('],
  ['box > 1 running', 'at character 9, "running" was not expected'],
  ['box', 'there is a number where true or false is needed'],
  ['-30 < box < -15', 'there is true or false where a number is needed'],
  ['mode == 3', 'at character 9, there is a number where text is needed'],
  ["frost > 'deep'", "where one of 'none', 'some', 'thick' is needed"],
  ['box % 2 == 0', 'the operator % before this is not known'],
  ['rate(box) > 1', "the functions are abs(number) and rate(variable, '1h')"],
  ["rate(box + 1, '1h') > 1", 'the functions are'],
  ["rate(box, '0s') > 1", 'the functions are'],
  ['process.exit(1) > 0', 'the functions are'],
  ["box['constructor'] > 0", 'this is no name'],
  ['constructor > 0', 'there is no variable "constructor"'],
  [`${'('.repeat(40)}running${')'.repeat(40)}`, 'more than 32 levels deep'],
  [`box${' + 1'.repeat(40)} > 0`, 'more than 32 levels deep'],
  [`box > ${'1'.repeat(1000)}`, 'must have at most 1000 characters'],
])('%s is refused', (when, problem) => {
  const parse = () => parseConfig({ ...COLD, rules: { r: { when, alarm: 'info' } } });
  expect(parse).toThrow('rules.r.when: ');
  expect(parse).toThrow(problem);
});

test.each([
  [{ rules: { r: { when: 'running' } } }, 'rules.r: must have at least one of alarm'],
  [{ rules: { r: { when: 'running', bad: ['bx'] } } }, 'rules.r.bad: there is no variable "bx"'],
  [{ rules: { r: { when: 'running', alarm: 'info', for: '30' } } }, 'rules.r.for: must be a dur'],
  [{ rules: { r: { when: 'running', alarm: 'info', groups: ['g'] } } }, 'there is no group "g"'],
  [{ rules: { 'a b': { when: 'running', alarm: 'info' } } }, 'rules.a b: must be named by'],
  [{ variables: { box: { onlyWhen: 'on' } } }, 'variables.box.onlyWhen: at character 1'],
  [{ webhooks: { w: { format: 'slack', url: 'ssm:/a', types: ['x'] } } }, 'webhooks.w.types'],
])('%j is refused', (changes, problem) => {
  expect(() => parseConfig({ ...COLD, ...changes })).toThrow(problem);
});

test('a webhook that holds its address is refused, and the address is not repeated', () => {
  const webhooks = { w: { format: 'slack', url: 'https://hooks.example/hidden' } };
  expect(() => parseConfig({ ...COLD, webhooks })).toThrow(/^(?!.*hidden).*never hold the value/s);
});

test('a top-level rule is for each type that has its names, and survives storing', () => {
  const input = {
    ...COLD,
    rules: {
      warm: { when: 'box > -15', alarm: 'critical' },
      off: { when: 'not running', alarm: 'info' },
      big: { when: 'box > 0', alarm: 'info', groups: ['vans'] },
    },
    groups: { vans: { devices: ['van-*'], types: ['van'] } },
    deviceTypes: {
      van: {
        ...{ partitions: 1, variables: { box: {} } },
        rules: { warm: { when: 'box > 8', alarm: 'warning' } },
      },
    },
  };
  const config = parseConfig(input);
  const { rules } = configOfType(config, 'van');
  expect(Object.keys(config.rules)).toEqual(['warm', 'off']);
  expect(rules).toEqual({ warm: input.deviceTypes.van.rules.warm, big: input.rules.big });
  expect(parseConfig(withOnlyType(input, 'van')).rules).toEqual(rules);
  const stored = JSON.parse(JSON.stringify(configFormat.write(config.weir)));
  expect(configFormat.read(configFormat.version, stored).deviceTypes).toEqual(
    config.weir.deviceTypes,
  );
});

describe('random expressions', () => {
  const settings = { seed: 22, numRuns: 400 };
  const known = (f) => (a, b) => (a === null || b === null ? null : f(a, b));
  const ARITHMETIC = {
    '+': known((a, b) => a + b),
    '-': known((a, b) => a - b),
    '*': known((a, b) => a * b),
    '/': known((a, b) => (b === 0 ? null : a / b)),
  };
  const COMPARISONS = {
    '<': known((a, b) => a < b),
    '<=': known((a, b) => a <= b),
    '>': known((a, b) => a > b),
    '>=': known((a, b) => a >= b),
    '==': known((a, b) => a === b),
    '!=': known((a, b) => a !== b),
  };
  const LOGIC = {
    and: (a, b) => (a === false || b === false ? false : a && b),
    or: (a, b) => (a === true || b === true ? true : a === null ? null : b),
  };
  /** Each is a text, and what it should give for some values. */
  const joined = (operators: object, side) =>
    fc
      .tuple(fc.constantFrom(...Object.keys(operators)), side, side)
      .map(([op, [a, f], [b, g]]) => [`(${a} ${op} ${b})`, (v) => operators[op](f(v), g(v))]);
  const { condition } = fc.letrec((tie) => ({
    number: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(['box', (v) => v[0]], ['PM2.5', (v) => v[1]]),
      fc.integer({ min: -3, max: 3 }).map((n) => [String(n), () => n]),
      tie('number').map(([a, f]) => [`abs(${a})`, (v) => f(v) && Math.abs(f(v))]),
      joined(ARITHMETIC, tie('number')),
    ),
    condition: fc.oneof(
      { maxDepth: 3 },
      fc.constant(['running', (v) => v[3]]),
      joined(COMPARISONS, tie('number')),
      tie('condition').map(([a, f]) => [`not ${a}`, (v) => (f(v) === null ? null : !f(v))]),
      joined(LOGIC, tie('condition')),
    ),
  }));

  test('give what a plain evaluation does, with any values missing', () => {
    const number = fc.option(fc.integer({ min: -3, max: 3 }));
    const values = fc.tuple(number, number, number, fc.option(fc.boolean()));
    const agrees = ([text, reference], own) => evaluate(text, own) === reference(own);
    fc.assert(fc.property(condition, values, agrees), settings);
  });

  test('are read, or refused with a position, however they are damaged', () => {
    const junk = fc.constantFrom(...'()[]`\'".,?:;!=<>-~ 1e', 'not ', ' or ', 'rate(', 'this', '');
    const damaged = fc
      .tuple(condition, fc.nat(), fc.nat(3), fc.array(junk, { maxLength: 4 }))
      .map(([[text], at, cut, more]) =>
        [...text].toSpliced(at % text.length, cut, ...more).join(''),
      );
    const isHandled = (text: string) => {
      try {
        return 'op' in parseCondition(text, { variables, tags: [] });
      } catch (error) {
        return error instanceof ExpressionError && error.at >= 0 && error.at <= text.length + 1;
      }
    };
    fc.assert(fc.property(damaged, isHandled), { ...settings, numRuns: 3000 });
  });
});
