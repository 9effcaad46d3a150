import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';

/** Without these Chromium calls home. */
export const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const PHONE = { viewport: { width: 360, height: 740 } };

export function findChromium() {
  const candidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)));
  const path = process.env.CHROMIUM_PATH ?? candidates.find((file) => existsSync(file));
  if (!path) throw new Error('These tests need Chromium: on PATH, or named in CHROMIUM_PATH.');
  return path;
}

/**
 * One browser for the enclosing file. A test fails if one of its pages logs an error, throws, opens
 * an alert or asks another host for anything, unless it takes that out of `problems`.
 */
export function useBrowser() {
  let browser: Browser;
  const problems: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: OFFLINE });
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  async function open(url: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage(options);
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) problems.push(message.text());
    });
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('dialog', (dialog) => (problems.push(dialog.message()), dialog.dismiss()));
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) problems.push(request.url());
    });
    await page.goto(url);
    return page;
  }
  return { open, problems };
}

/** The address of a console's view, such as `devices?name=freezer`. */
export function at({ url, token }: { url: string; token: string }, view: string) {
  const address = new URL(view, url);
  address.searchParams.set('token', token);
  return address.href;
}

/** Waits until the headline number called `label` shows `value`. */
export function figure(page: Page, label: string, value: number) {
  const tile = page.locator('.figures > div', { has: page.getByText(label, { exact: true }) });
  return tile.getByText(value.toLocaleString('en-US'), { exact: true }).waitFor();
}

/** The texts in charts that reach beyond the page's edge. */
export function cutOff(page: Page) {
  return page.evaluate(`[...document.querySelectorAll('.chart :is(text, bdi)')]
    .filter((text) => {
      const { left, right } = text.getBoundingClientRect();
      return left < 0 || right > innerWidth;
    })
    .map((text) => text.textContent)`);
}

export function scrollsSideways(page: Page) {
  return page.evaluate('document.documentElement.scrollWidth > innerWidth');
}
