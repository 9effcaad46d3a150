import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Locator, Page } from 'playwright-core';
import { startConsole, type RunningConsole } from '../../cli/console/index.js';
import { refusal } from '../../infra/local/calls.js';
import { listen } from '../../infra/local/listen.js';
import { changeSetting, readings, status } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { queues, topics } from '../../lib/names.js';
import { DEVICES, payloadAt, payloads, PLANT } from '../support/fleet.js';
import { operate, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';
import { at, figure, PHONE, scrollsSideways, useBrowser } from './browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const LONG_NAME = `urn:plant:${'hall'.repeat(45)}:7`;

const METER = {
  partitions: 1,
  variables: { 'temp1 [degC]': { unit: 'degC', max: 85 }, power: { min: 0 } },
  gate: { enforce: 'value', warmup: 20 },
} as const;

const local = useStack({
  config: {
    ...PLANT,
    gate: { ...PLANT.gate, enforce: 'reading', adoption: 'manual' },
    deviceTypes: { meter: METER },
  },
});
const { open, problems } = useBrowser();
let operator: Operator;
let web: RunningConsole;
beforeAll(async () => {
  operator = await operate(local);
  web = await startConsole(operator.stack);
});
afterAll(() => web.close());

async function sendFleet(from: number, to: number, warmer = 0, stack = local) {
  for (const device of DEVICES) {
    const moved = payloads(device, from, to).map((payload) => ({
      ...payload,
      temperature: payload.temperature + warmer,
    }));
    await stack.publishReadings(device, moved);
  }
  await stack.drain();
}

async function sendFault(device: string, step: number, temperature: number) {
  await local.publishReadings(device, { ...payloadAt('cool-1', step), temperature });
  await local.drain();
}

async function tabTo(page: Page, target: Locator) {
  await target.waitFor();
  await until(async () => {
    await page.keyboard.press('Tab');
    return target.evaluate((element) => element.matches(':focus'));
  }, 20);
}

const button = (page: Page | Locator, name: string) =>
  page.getByRole('button', { name, exact: true });

test('follows a stack from empty, through the warm-up, to its first verdicts', async () => {
  const page = await open(at(web, 'overview'));
  await page.getByText('No reading has been judged yet').waitFor();
  await sendFleet(0, 10);
  await page.getByText('40 of 200 readings are held').waitFor();

  await sendFleet(10, 50);
  await sendFault('cool-1', 50, 3.4e38);
  const { accepted, rejected } = await status(operator.stack);
  await figure(page, 'Accepted', accepted);
  await figure(page, 'Rejected', rejected);
  await page.getByText('temperature 3.4e+38 °C where -40 to 85 °C is allowed').waitFor();

  const scatter = page.getByRole('img', { name: /^Scatter plot/ });
  await page.getByText('1 beyond the edge').waitFor();
  expect(await scatter.textContent()).toMatch(/humidity \(%\).*temperature \(°C\)/);
  expect(await scatter.textContent()).not.toContain('e+38');
  await page.getByLabel('Fit all').check();
  await scatter.getByText(/e\+38/).first().waitFor();
  expect(await page.getByRole('rowheader').allInnerTexts()).toEqual([' north', ' south']);
  expect(await page.getByText('Warming up').count()).toBe(0);
});

test("ranks devices, and draws one's series with its rejections", async () => {
  for (const step of [50, 51, 52, 53, 54, 55]) await sendFault('warm-2', step, 99);
  const page = await open(at(web, 'devices'));
  await page.locator('.ranking li').first().getByText('warm-2').waitFor();
  await page.getByRole('button', { name: /^cool-1/ }).click();
  await page.getByText('Its latest 51 readings').waitFor();
  const labels = await page.locator('.chart').evaluateAll((all) => all.map((c) => c.ariaLabel));
  expect(labels).toContainEqual(expect.stringMatching(/^temperature \(°C\) by time, with [1-9]/));

  await page.getByLabel('Any device').fill('nobody');
  await page.keyboard.press('Enter');
  await page.getByText('No recent readings').waitFor();
});

test('filters the quarantine and releases a reading, by keyboard alone', async () => {
  await sendFault('lone', 0, 90);
  const page = await open(at(web, 'overview'));
  await tabTo(page, page.getByRole('link', { name: 'Quarantine' }));
  await page.keyboard.press('Enter');
  await tabTo(page, page.getByLabel('Device'));
  await page.keyboard.type('lone\n');
  await until(async () => (await page.locator('.entries li').count()) === 1);
  await tabTo(page, button(page, 'Release…'));
  await page.keyboard.press('Enter');

  await tabTo(page, button(page, 'Judge again'));
  await page.keyboard.press('Enter');
  await page.getByText('1 refused again').waitFor();
  await tabTo(page, button(page, 'Release by force'));
  await page.keyboard.press('Enter');
  await page.getByText('Released 1 reading').waitFor();
  await page.locator('dialog button:focus').waitFor();
  await page.keyboard.press('Escape');
  await page.locator('.card:focus').getByText('Nothing matches').waitFor();

  await local.drain();
  expect(await operator.stored({ device: 'lone' })).toMatchObject([
    { values: { temperature: 90 } },
  ]);
});

test('pages through the quarantine, and releases a selection', async () => {
  const hot = payloads('cool-1', 0, 30).map((payload) => ({ ...payload, temperature: 86 }));
  await local.publishReadings('oven', hot);
  await local.drain();
  const page = await open(at(web, 'quarantine?device=oven&show=reading-rejected&reason=range'));
  await button(page, 'Older').click();
  await until(async () => (await page.locator('.entries li').count()) === 5);
  await page.getByLabel('Select all').click();
  await button(page, 'Release selected…').click();
  await button(page, 'Release by force').click();
  await page.getByText('Released 5 readings').waitFor();
  expect(await operator.refused({ device: 'oven' })).toHaveLength(25);
});

test('moves older entries up after a release, and releases all that match at once', async () => {
  const hot = payloads('cool-1', 0, 90).map((payload) => ({ ...payload, temperature: 87 }));
  await local.publishReadings('kiln', hot);
  await local.drain();
  const page = await open(at(web, 'quarantine?device=kiln'));
  await page.getByLabel('Select all').click();
  await button(page, 'Release selected…').click();
  await button(page, 'Release by force').click();
  await page.getByText('Released 25 readings').waitFor();
  await until(async () => (await page.locator('.entries li').count()) === 25);
  await button(page, 'Close').click();

  await button(page, 'Release all that match…').click();
  const inProgress = page.getByText('0 of 65 done').waitFor();
  await page.route('**/api/release', (route) => inProgress.then(() => route.continue()));
  await button(page, 'Release by force').click();
  await page.getByText('Released 65 readings').waitFor();
  expect(await operator.refused({ device: 'kiln' })).toEqual([]);
});

test('switches to another type, filters its withheld values by variable, and releases one', async () => {
  const sent = payloads('cool-1', 0, 32).map(({ time, temperature, humidity }, i) => ({
    time,
    'temp1 [degC]': i === 30 ? 99 : temperature,
    power: i === 31 ? -1 : humidity,
  }));
  await local.publishReadings('m1', sent, 'meter-1');
  await local.drain();
  const page = await open(at(web, 'overview'), PHONE);
  await page.getByLabel('Type').selectOption('meter');
  await figure(page, 'Values withheld', 2);

  await page.getByRole('link', { name: 'Quarantine' }).click();
  await page.getByLabel('Variable').selectOption('power');
  await until(async () => (await page.locator('.entries li').count()) === 1);
  expect(await scrollsSideways(page)).toBe(false);
  await button(page, 'Release…').click();
  await button(page, 'Release by force').click();
  await page.getByText('Released 1 value').waitFor();

  await local.drain();
  const stored = await take(readings(operator.stack.ofType('meter'), { from: sent[30].time }));
  expect(stored).toMatchObject([{ values: { 'temp1 [degC]': null } }, { values: { power: -1 } }]);
});

test("opens on the fleet's health, from where an incident is drawn, muted and accepted", async () => {
  const sent = payloads('cool-1', 0, 100).map(({ time, temperature, humidity }, i) => ({
    time,
    'temp1 [degC]': temperature,
    power: i < 60 ? humidity : -1,
  }));
  await local.publishReadings('m2', sent, 'meter-1');
  await local.drain();
  const page = await open(web.url, PHONE);
  await page
    .locator('.visits li', { hasText: 'm2' })
    .getByText(/^power has been/)
    .click();
  await page.getByRole('img', { name: 'power by time, around the incident' }).waitFor();
  await page.getByText('Beside m1').waitFor();
  expect(await page.getByRole('cell', { name: '-1', exact: true }).count()).toBe(40);
  expect(await scrollsSideways(page)).toBe(false);

  await button(page, 'Mute…').click();
  await page.getByLabel('Note').fill(MARKUP);
  await button(page, 'Mute').click();
  await page.getByText('Muted until').waitFor();
  await button(page, 'Close').click();
  await button(page, 'It was a fault…').click();
  await page.getByLabel('Note').fill('Loose wire');
  await button(page, 'Flag as bad').click();
  await page.getByText('Its values are flagged as bad').waitFor();
  await button(page, 'Close').click();
  await page.getByText('confirmed fault').waitFor();
  await button(page, 'It was real…').click();
  await button(page, 'Release and learn').click();
  await page.getByText('1 incident closed, and 40 values released').waitFor();
  await button(page, 'Close').click();

  await page.getByRole('link', { name: 'All incidents' }).click();
  await page.locator('.overrides').getByText(MARKUP).waitFor();
  expect(await page.locator('.visits li', { hasText: 'm2' }).count()).toBe(0);
  await local.drain();
});

test('subscribes to an entity and shows its summaries as they arrive, as text', async () => {
  const page = await open(at(web, 'summaries'));
  await page.getByLabel('Entity').fill('rice university');
  await button(page, 'Subscribe').click();
  await page.getByText('Subscribed, and waiting').waitFor();

  for (const value of [MARKUP, 'Houston']) {
    const fact = { subject: 'Rice_University', property: 'city', value };
    await local.publish(topics.facts('plant', 'campus'), fact);
    await page.locator('.summaries').getByText(value).waitFor();
  }
  expect(await page.locator('.summaries h2').allInnerTexts()).toEqual(['Rice_University']);
  await page
    .locator('.summaries')
    .getByText(/^campus · \d{4}-/)
    .waitFor();
});

test('names with markup stay text, and long ones fit a phone, in the dark', async () => {
  await sendFault(MARKUP, 0, 99);
  await sendFault(LONG_NAME, 0, 99);
  await local.publishReadings(MARKUP, `</pre>${MARKUP}`);
  await local.drain();

  const page = await open(web.url, { ...PHONE, colorScheme: 'dark' });
  for (const view of ['overview', `devices?device=${LONG_NAME}`, 'summaries', 'quarantine']) {
    await page.goto('about:blank');
    await page.goto(at(web, view));
    await page.getByText(MARKUP, { exact: true }).first().waitFor();
    await page.locator('.loading').waitFor({ state: 'detached' });
    expect(await scrollsSideways(page)).toBe(false);
  }
  await button(page, 'Release…').first().click();
  expect(await page.locator('dialog pre').innerText()).toBe(`</pre>${MARKUP}`);
  expect(await page.locator('dialog button').allInnerTexts()).toEqual(['Close', 'Judge again']);
  expect(await page.locator('main img').count()).toBe(0);
  expect(await page.evaluate('getComputedStyle(document.body).color')).toBe('rgb(228, 233, 239)');
});

test('keeps its token through a change of type, a reload and a second tab', async () => {
  const page = await open(at(web, 'overview'));
  await page.getByLabel('Type').selectOption('meter');
  await page.waitForURL(/type=meter/);
  await page.reload();
  await page.getByText(/^Live/).waitFor();
  await (await open(page.url())).getByText(/^Live/).waitFor();
  expect(await page.context().cookies()).toEqual([]);
});

test('says what to do when the address has no token, or that of an earlier run', async () => {
  const bare = await open(new URL(web.url).origin);
  await bare.getByText('Use the whole address that the console printed').waitFor();

  const earlier = await startConsole(operator.stack);
  const page = await open(earlier.url);
  await page.getByText(/^Live/).waitFor();
  await earlier.close();
  const later = await startConsole(operator.stack, { port: Number(new URL(earlier.url).port) });
  await page
    .getByText(/token is wrong/)
    .first()
    .waitFor()
    .finally(later.close);
  await Promise.all([bare.close(), page.close()]);
  expect(problems.splice(0)).toContainEqual(expect.stringContaining('401'));
});

test('a page of another origin can neither act nor read', async () => {
  const other = createServer((_, response) => response.end('<!doctype html>'));
  const page = await open(`http://${await listen(other, 0)}`);
  const { origin } = new URL(web.url);
  const [{ id }] = await operator.refused({ device: 'oven' });
  const read = await page.evaluate(
    async ([url, body]) => {
      await fetch(`${url}/api/release`, { method: 'POST', mode: 'no-cors', body }).catch(() => {});
      return fetch(`${url}/api/overview`).then(
        ({ ok }) => ok,
        () => false,
      );
    },
    [origin, JSON.stringify({ ids: [id], force: true })],
  );
  await page.close();
  await once(other.close(), 'close');
  expect(problems.splice(0)).toContain(`${origin}/api/release`);
  expect(read).toBe(false);
  expect(await operator.refused({ device: 'oven' })).toHaveLength(25);
});

test('says when the stack cannot be read, keeps what it had, and recovers', async () => {
  const page = await open(at(web, 'overview'));
  const scatter = page.getByRole('img', { name: /^Scatter plot/ });
  await scatter.waitFor();
  const denied = refusal('dynamodb', 'AccessDeniedException', 'The session has expired');
  await local.intercepting(
    async (call, next) =>
      call.caller.type === 'operator' && call.service === 'dynamodb' ? denied : next(call),
    () => page.getByRole('alert').getByText('The session has expired').waitFor(),
  );
  expect(await scatter.isVisible()).toBe(true);
  await page.getByRole('alert').waitFor({ state: 'detached' });
  for (const problem of problems.splice(0)) expect(problem).toContain('502');
});

test('shows its figures as old while the stack is silent', async () => {
  const page = await open(at(web, 'overview'));
  await page.getByText('Live ·').waitFor();
  const silence = new AbortController();
  const resumed = once(silence.signal, 'abort');
  await local.intercepting(
    (call, next) => resumed.then(() => next(call)),
    () => page.getByText(/is old: it was read at \d{4}-/).waitFor(),
  );
  expect(await page.getByText('Live ·').count()).toBe(0);
  silence.abort();
  await page.getByText('Live ·').waitFor();
});

test('goes on saying why a first read fails, while it asks again', async () => {
  const page = await open(at(web, 'incident?id=unknown'));
  await page.getByRole('alert').getByText('no incident').waitFor();
  const asked = page.waitForRequest('**/api/incident*');
  await page.route('**/api/incident*', () => undefined);
  await asked;
  expect(await page.getByRole('alert').innerText()).toContain('no incident');
  await page.close();
  for (const problem of problems.splice(0)) expect(problem).toContain('422');
});

test('asks nothing while its tab is hidden, and catches up when it is shown', async () => {
  const page = await open(at(web, 'overview'));
  await page.getByText('Live ·').waitFor();
  const setVisibility = (state: string) =>
    page.evaluate(`Object.defineProperty(document, 'visibilityState', { value: '${state}', configurable: true });
      document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`);
  await setVisibility('hidden');
  const ask = () => page.waitForRequest('**/api/overview*', { timeout: 2500 });
  await expect(ask()).rejects.toThrow('Timeout');
  await Promise.all([ask(), setVisibility('visible')]);
});

test('warns before a stuck sensor is approved', async () => {
  const page = await open(at(web, 'overview'));
  await page.route('**/api/overview*', async (route) => {
    const overview = await (await route.fetch()).json();
    overview.status.model.regime = { status: 'refused', rejectedShare: 1, detail: 'stuck at 0' };
    await route.fulfill({ json: overview });
  });
  await button(page, 'Approve…').click();
  await page.getByText('This looks like a stuck sensor').waitFor();
  await button(page, 'Approve anyway').waitFor();
  await page.unrouteAll({ behavior: 'wait' });
});

test('leads with an alarm, which can be acknowledged there', async () => {
  const rule = { when: 'power > 900', alarm: 'critical' };
  await changeSetting(operator.stack, 'rules.surge', rule, { type: 'meter' });
  await local.publishReadings('furnace', { power: 950 }, 'meter-1');
  await local.drain();
  const page = await open(web.url);
  const first = page.locator('main .card').first();
  await first.getByText('critical alarm surge').waitFor();
  await button(first, 'Acknowledge…').click();
  await button(page, 'Acknowledge').click();
  await first.getByText('acknowledged by').waitFor();
});

test('warns of dead letters and of a stale snapshot', async () => {
  const { queues: outbox, snapshots } = operator.stack;
  await outbox.sendAll([{ queue: queues.shared('plant', 'dead-letters'), body: {} as never }]);
  const exchangedAt = Date.now() - 3_600_000;
  await snapshots.commit(await snapshots.head(), { exchangedAt });
  const page = await open(at(web, 'overview'));
  await figure(page, 'Dead letters', 1);
  await page.getByText('No exchange has run for 60 min').waitFor();
  expect(await page.getByRole('status').first().innerText()).toContain('weir redrive');
});

describe('where the whole fleet moves', () => {
  const moving = useStack({ config: { ...PLANT, gate: { ...PLANT.gate, adoption: 'manual' } } });

  test('shows a pending regime, and approves it', async () => {
    const { stack } = await operate(moving);
    const own = await startConsole(stack);
    await sendFleet(0, 60, 0, moving);
    const model = async () => (await status(stack)).model!;
    for (let step = 60; step < 400 && !(await model()).regime; step += 15) {
      await sendFleet(step, step + 15, 25, moving);
    }
    const page = await open(at(own, 'overview'));
    await page.getByText(/temperature moved from/).waitFor();
    await button(page, 'Approve…').click();
    await button(page, 'Approve').click();
    await page.getByText('awaits approval').waitFor({ state: 'detached' });
    await page.getByText(/now takes this as normal: temperature moved/).waitFor();
    expect(await model()).toMatchObject({ adoptions: 1, regime: null });
    await page.close();
    await own.close();
  });
});
