/** What the console shows must be what is so, and its buttons must act on what is shown. */
import { startConsole, type RunningConsole } from '../../cli/console/index.js';
import { mute } from '../../lib/client/index.js';
import { range } from '../../lib/collections.js';
import { topics } from '../../lib/names.js';
import { HOUR } from '../../lib/time.js';
import { payloadAt, payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { useStack } from '../support/stack.js';
import { at, useBrowser } from './browser.js';

const METER = { partitions: 1, variables: { power: { unit: 'W' } }, gate: { warmup: 10 } };
const local = useStack({ config: { ...PLANT, deviceTypes: { meter: METER } } });
const { open } = useBrowser();
let operator: Operator;
let web: RunningConsole;

const tooHot = (device: string, from: number, to: number) =>
  local.publishReadings(
    device,
    payloads(device, from, to).map((own) => ({ ...own, temperature: 200 })),
  );
const button = (page, name: string) => page.getByRole('button', { name, exact: true });

beforeAll(async () => {
  operator = await operate(local);
  await warmUp(local);
  await tooHot('cool-1', 50, 58);
  await tooHot('cool-2', 50, 53);
  await tooHot('warm-1', 50, 1000);
  const { time, temperature, humidity } = payloadAt('cool-1', 0);
  await local.publishReadings('Freezer-Kitchen-044', [
    { time, temperature },
    { time: time + 5000, humidity },
  ]);
  for (const i of range(30)) await local.publishReadings(`room-${100 + i}`, payloadAt('cool-1', i));
  await local.publishReadings(
    'freezer-meter',
    range(10).map((i) => ({ time: time + i * 1000, power: 100 + i })),
    'meter-1',
  );
  await local.drain();
  web = await startConsole(operator.stack);
});
afterAll(() => web.close());

test('releasing all that match goes by a device that has only been typed, and says so', async () => {
  const page = await open(at(web, 'quarantine'));
  await page.getByLabel('Device').fill('cool-2');
  await button(page, 'Release all that match…').click();
  await page
    .getByRole('dialog', { name: 'Release 3 values' })
    .getByText('from the device cool-2.')
    .waitFor();
});

test("summaries start from current values, keep them at another size, and show a failing sensor's as old", async () => {
  const page = await open(at(web, 'summaries?entity=cool-1'));
  const row = (name: string) => page.locator('.summaries .pairs > div', { hasText: name });
  await row('temperature').getByText('old: later values were bad').waitFor();
  await page.getByLabel('Facts in each').selectOption('10');
  await row('humidity').waitFor();
  expect(await row('humidity').innerText()).not.toContain('old');
});

test('a fact is replaced by a newer one, though another publisher shares that, or it looks like a link', async () => {
  const page = await open(at(web, 'summaries?entity=city'));
  await page.getByText('Subscribed, and waiting').waitFor();
  let time = Date.now() - HOUR;
  const say = (publisher, property, value, unit?) =>
    local.publish(topics.facts('plant', publisher), {
      subject: 'city',
      property,
      value,
      unit,
      time: (time += 1000),
    });
  await say('roof', 'temperature', 25, '°C');
  await page.getByText('25 °C').waitFor();
  await say('roof', 'temperature', 15, '°C');
  await say('airport', 'temperature', 59, '°F');
  for (const i of range(5)) await say('roof', 'camera', `https://example.com/frame-${i}`);
  await page.getByText('frame-4').waitFor();
  expect(await page.locator('.summaries dd > .name').allInnerTexts()).toEqual(
    expect.arrayContaining(['59 °F', 'frame-4']),
  );
  expect(await page.locator('.summaries dd').count()).toBe(2);
});

test('the overview counts withheld values in its charts, and names the worst device', async () => {
  const page = await open(at(web, 'overview'));
  await page.getByText('Most is from').getByRole('link', { name: 'warm-1' }).waitFor();
  await page.getByText(/the latest \d+ in the quarantine/).waitFor();
  await page.getByText('Refused whole or in part').waitFor();
});

test('a search ignores case and type, shows all latest values, and nothing else', async () => {
  const page = await open(at(web, 'devices?name=freezer'));
  await page.locator('.visits li', { hasText: 'freezer-meter' }).getByText('109').waitFor();
  expect(await page.locator('.visits li', { hasText: 'Freezer-Kitchen-044' }).innerText()).toMatch(
    /temperature [\d.]+ °C.* 5 seconds before.*humidity/s,
  );
  expect(await button(page, 'Erase…').count()).toBe(0);
});

test('a long open incident is drawn up to now, and says where it began', async () => {
  const page = await open(web.url);
  await page
    .locator('.visits li', { hasText: 'warm-1' })
    .getByText(/^temperature has been/)
    .click();
  await page.getByText('These are its last readings. It began at 2026-01-05 00:50').waitFor();
  await page.getByRole('rowheader', { name: '2026-01-05 16:39:00' }).waitFor();
});

test('Back returns to the same page, closes a dialog, and a muted device can be unmuted', async () => {
  await mute(operator.stack, { device: 'room-129', until: Date.now() + HOUR });
  const page = await open(at(web, 'devices'));
  await button(page, 'Next').click();
  await page.getByRole('link', { name: 'room-129' }).click();
  await page.getByText(/^muted until 20/).waitFor();
  await button(page, 'Unmute…').click();
  await page.getByRole('dialog').waitFor();
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'room-129' }).waitFor();
});
