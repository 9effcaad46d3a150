import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startConsole, type RunningConsole } from '../../cli/console/index.js';
import { editsInForce, importReadings } from '../../lib/client/index.js';
import { scratchFolder, weir } from '../support/cli.js';
import { operate, type Operator } from '../support/operator.js';
import { RIVER, river, timeAt } from '../support/river.js';
import { until, useStack } from '../support/stack.js';
import { at, PHONE, scrollsSideways, useBrowser } from './browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const [STEPS, SPIKE] = [20_000, 12_345];
const local = useStack({ config: RIVER });
const { open } = useBrowser();
const folder = scratchFolder();
let operator: Operator;
let web: RunningConsole;

beforeAll(async () => {
  operator = await operate(local);
  const readings = river(STEPS, 1, ['bridge', MARKUP]).map(({ values: [turb, temp], ...own }) => {
    const step = own.device === 'bridge' ? (own.time - timeAt(0)) / (timeAt(1) - timeAt(0)) : -1;
    return {
      ...own,
      values: [turb, step === SPIKE ? 80 : step >= 5000 && step < 5060 ? temp + 15 : temp],
    };
  });
  await importReadings(operator.stack, [readings]);
  web = await startConsole(operator.stack);
});
afterAll(() => web.close());

const inForce = () => editsInForce(operator.stack);
const openTemp = (range = '', options = {}) =>
  open(at(web, `review?device=bridge&variable=temp${range}`), options);

test('a whole history comes in a bounded answer that keeps its one spike', async () => {
  const query = new URLSearchParams({
    token: web.token,
    device: 'bridge',
    variable: 'temp',
    slices: '100',
  });
  const { counts, points } = await (await fetch(new URL(`/api/history?${query}`, web.url))).json();
  expect(counts.values).toBe(STEPS);
  expect(points.length).toBeLessThanOrEqual(800);
  expect(points).toContainEqual([
    timeAt(SPIKE),
    80,
    null,
    expect.objectContaining({ reason: 'spike' }),
  ]);

  const page = await openTemp('', PHONE);
  await page.getByRole('img', { name: /^20,000 values from/ }).waitFor();
  await page.getByText(`${MARKUP}, on the right axis`).waitFor();
  expect(await scrollsSideways(page)).toBe(false);
});

test('the keyboard steps to the most doubtful stretch, flags it, and undoes that', async () => {
  const page = await openTemp();
  await page.getByLabel('Of', { exact: true }).selectOption('sensor');
  const shift = page.getByRole('button', { name: /bridge · temp shifted, \d\d values/ });
  await shift.waitFor();
  await page.keyboard.press('n');
  await page.getByText(/^\d\d values: \d bad and \d\d suspect/).waitFor();
  await page.getByText('estimate, within two errors').waitFor();
  await page.keyboard.press('b');
  await page.getByText(/It withholds \d\d more/).waitFor();
  expect(await inForce()).toEqual([]);
  await page.keyboard.type('Probe in the sun');
  await page.keyboard.press('Enter');
  await shift.waitFor({ state: 'detached' });
  expect(await inForce()).toMatchObject([
    { as: 'bad', device: 'bridge', variable: 'temp', from: timeAt(5000), note: 'Probe in the sun' },
  ]);

  await page.getByRole('list', { name: 'Edits' }).getByText('flag as bad').waitFor();
  await page.keyboard.press('u');
  await shift.waitFor();
  expect(await inForce()).toEqual([]);
});

test('a drag selects a stretch to correct, and passing the rest keeps a spike withheld', async () => {
  const page = await openTemp(`&from=${timeAt(SPIKE - 100)}&to=${timeAt(SPIKE + 100)}`);
  await page.getByRole('img', { name: /^200 values from/ }).waitFor();
  const { x, y, width } = await page.locator('.overlay').boundingBox();
  await page.mouse.move(x + 0.1 * width, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + 0.3 * width, y + 50, { steps: 3 });
  await page.mouse.up();
  await page.getByRole('button', { name: 'Correct' }).click();
  await page.getByLabel('Add').fill('-1.5');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.getByText('correct offset -1.5').waitFor();
  const [correction] = await inForce();
  expect(Math.abs(correction.from - timeAt(SPIKE - 80))).toBeLessThan(timeAt(1) - timeAt(0));

  await page.keyboard.press('a');
  await page.getByRole('button', { name: 'Pass the rest' }).click();
  await page.getByText('It passes 199, and leaves 1 withheld.').waitFor();
  await page.keyboard.press('Enter');
  await until(async () => (await inForce()).length === 2);
  const [spike] = await operator.stored({
    device: 'bridge',
    from: timeAt(SPIKE),
    to: timeAt(SPIKE + 1),
  });
  expect(spike.values.temp).toBeNull();
});

test('the wheel zooms about the pointer, which reads out a value, and a reload keeps the range', async () => {
  const page = await openTemp(`&from=${timeAt(SPIKE - 70)}&to=${timeAt(SPIKE + 70)}`);
  await page.locator('.overlay').hover();
  await page
    .locator('.readout')
    .getByText(/: 80 °C.*bad \(spike\)/)
    .waitFor();
  await page.mouse.wheel(0, -100);
  const zoomed = page.getByRole('img', { name: /^10[01] values from/ });
  await zoomed.waitFor();
  await page.reload();
  await zoomed.waitFor();
});

test("a stack's report opens offline, with completeness, incidents and edits", async () => {
  const path = join(folder, 'report.html');
  await weir(['report', '--stack', local.stackName, '--out', path], { env: local.env });
  const page = await open(pathToFileURL(path).href, { offline: true, ...PHONE });
  await page.getByRole('columnheader', { name: 'Jul 2026' }).waitFor();
  expect(
    await page.getByRole('row', { name: MARKUP }).getByRole('cell').first().innerText(),
  ).toMatch(/^(100|99\.\d)%$/);
  await page.getByRole('heading', { name: 'Incidents' }).waitFor();
  await page.getByText('correct offset -1.5').waitFor();
  expect(await scrollsSideways(page)).toBe(false);
});
