import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cdk, Queue, requireOutside, WeirStack } from '../support/cdk.js';
import { scratchFolder } from '../support/cli.js';
import { PLANT } from '../support/template.js';

const { App, Validations } = cdk;
const { AwsSolutionsChecks } = requireOutside('cdk-nag');

const folder = scratchFolder();

describe('the CDK app', () => {
  const run = (config) =>
    spawnSync(process.execPath, ['dist/infra/app.js'], {
      encoding: 'utf8',
      env: {
        ...process.env,
        CDK_OUTDIR: join(folder, 'app'),
        CDK_CONTEXT_JSON: JSON.stringify({ config }),
      },
    });

  test('lists the mistakes in the file that it is given, with no stack trace', () => {
    const path = join(folder, 'bad.json');
    writeFileSync(path, JSON.stringify({ ...PLANT, name: '', partitions: ['a/b'] }));
    const { status, stderr } = run(path);
    expect(status).toBe(1);
    expect(stderr.trim().split('\n')).toEqual([
      `${path} has 2 mistakes:`,
      expect.stringContaining('name:'),
      expect.stringContaining('partitions[0]:'),
    ]);
  });
});

describe('cdk-nag', () => {
  /** The rules that each resource breaks, without a reason given. */
  function findings(name, extend, settings = {}) {
    const outdir = join(folder, name);
    const app = new App({
      outdir,
      builtinCloudFormationValidation: false,
      context: { '@aws-cdk/core:failSynthOnValidationErrors': false },
    });
    const partitions = ['north', { name: 'south', topic: 'tele/+/SENSOR' }];
    extend(new WeirStack(app, { ...PLANT, partitions, ...settings }));
    Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
    app.synth();
    const report = JSON.parse(readFileSync(join(outdir, 'validation-report.json'), 'utf8'));
    return report.pluginReports
      .flatMap(({ violations }) => violations)
      .flatMap(({ ruleName, violatingConstructs }) =>
        violatingConstructs.map(({ constructPath }) => `${constructPath} ${ruleName}`),
      );
  }

  test.each([{}, { bucket: 'my-own', athena: false }])(
    'finds no fault with the lake %j',
    (lake) => {
      const careless = (stack) => new Queue(stack, 'Careless');
      const found = findings(`lake-${Object.keys(lake).length}`, careless, { lake });
      expect(found.filter((finding) => !finding.includes('Careless'))).toEqual([]);
    },
  );

  test("finds fault with a user's careless queue, and with nothing of Weir's", () => {
    const found = findings('nag', (stack) => stack.weir.attachQueue(new Queue(stack, 'Careless')));
    expect(found.sort()).toEqual([
      expect.stringMatching(/^weir-plant\/Careless\/Resource .*SQS3$/),
      expect.stringMatching(/^weir-plant\/Careless\/Resource .*SQS4$/),
    ]);
  });
});
