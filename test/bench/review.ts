/** npm run bench:review: opens ever longer histories of one sensor in the console, in Chromium. */
import { chromium } from 'playwright-core';
import { startConsole } from '../../cli/console/index.js';
import { count, print, table } from '../../cli/terminal.js';
import { startLocalStack } from '../../infra/local/index.js';
import { connect, importReadings } from '../../lib/client/index.js';
import { chunks } from '../../lib/collections.js';
import { at, findChromium, OFFLINE } from '../browser/browser.js';
import { RIVER, river } from '../support/river.js';
import { sdkSettings } from '../support/stack.js';

const local = await startLocalStack({ config: RIVER, exchangeSeconds: 0 });
const stack = await connect({ stackName: local.stackName, ...sdkSettings(local) });
const web = await startConsole(stack);
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [...OFFLINE, '--enable-precise-memory-info'],
});
const lines = [];
for (const values of [10_000, 1_000_000]) {
  const device = `gauge-${values}`;
  const readings = river(values, 1, [device]).map((own, i) => ({
    ...own,
    time: Date.UTC(2024, 0) + 60_000 * i,
  }));
  await importReadings(stack, chunks(readings, 1000));
  const page = await browser.newPage();
  const timed = async (act: () => Promise<unknown>) => {
    const start = performance.now();
    const [response] = await Promise.all([
      page.waitForResponse(/api\/history.*slices=1000/, { timeout: 120_000 }),
      act(),
    ]);
    return { bytes: (await response.body()).length, seconds: (performance.now() - start) / 1000 };
  };
  const opened = await timed(() => page.goto(at(web, `review?device=${device}&peer=+`)));
  await page.locator('.review-chart svg').waitFor();
  const zoomed = await timed(() => page.keyboard.press('+'));
  await page.requestGC();
  const heap = await page.evaluate('performance.memory.usedJSHeapSize');
  lines.push([
    count(values),
    opened.seconds.toFixed(1),
    zoomed.seconds.toFixed(1),
    Math.round(opened.bytes / 1000),
    (heap / 1e6).toFixed(1),
  ]);
  await page.close();
}
print(table(['values', 'seconds to open', 'to zoom', 'kB sent', "browser's heap, MB"], lines));
await browser.close();
await web.close();
await local.stop();
