import { parseConfig } from '../../../lib/config/config.js';
import { ConfigError } from '../../../lib/errors.js';

const minimal = { name: 'plant', partitions: ['north', 'south'], variables: { temperature: {} } };

function problems(input: unknown) {
  try {
    parseConfig(input);
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
  return [];
}

test('three fields are enough, and the rest have defaults', () => {
  expect(parseConfig(minimal)).toMatchObject({
    partitions: [
      { name: 'north', available: true },
      { name: 'south', available: true },
    ],
    variables: [{ name: 'temperature', type: 'numeric', weight: 1, required: false }],
    gate: { profile: 'adaptive', rejectRate: 0.01, warmup: 1000 },
  });
});

test('every mistake is listed at once, by field', () => {
  const found = problems({
    name: '9 lives',
    partitions: ['north', 'north', 'a/b', { name: 'x', topic: "it's/#", colour: 1 }],
    variables: {
      t: { min: 5, max: 1, units: 'C' },
      load: { type: 'ordinal' },
      w: { type: 'text' },
    },
    gate: { rejectRate: 2, profile: 'fast' },
    extra: true,
  });
  expect(found.map((line) => line.split(':')[0]).sort()).toEqual([
    'extra',
    'gate.profile',
    'gate.rejectRate',
    'name',
    'partitions[1]',
    'partitions[2]',
    'partitions[3].colour',
    'partitions[3].topic',
    'variables.load.levels',
    'variables.t.max',
    'variables.t.units',
    'variables.w.type',
  ]);
});

test.each([
  [{}, 'name: is required'],
  [[], '(top level): must be an object'],
  [{ ...minimal, partitions: [] }, 'partitions: must not be empty'],
  [{ ...minimal, partitions: [7] }, 'partitions[0]: must be a name, or an object with a name'],
  [{ ...minimal, variables: {} }, 'variables: must name 1 to 128 variables'],
  [{ ...minimal, variables: { t: { min: '1' } } }, 'variables.t.min: must be a number'],
  [{ ...minimal, gate: { warmup: 3 } }, 'gate.warmup: must be at least 10'],
  [
    { ...minimal, variables: { t: { weight: 0 } } },
    'variables: at least one must have a weight above 0',
  ],
  [
    { ...minimal, partitions: [{ name: 'a', available: false }] },
    'partitions: at least one must be available',
  ],
])('%j is refused with "%s"', (input, problem) => {
  expect(problems(input)).toContain(problem);
});

test('a variable called __proto__ is refused, not dropped', () => {
  const variables = JSON.parse('{"t": {}, "__proto__": {}}');
  expect(problems({ ...minimal, variables })).toEqual([
    expect.stringContaining('variables.__proto__: is a reserved name'),
  ]);
});
