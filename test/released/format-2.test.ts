/** Today's build takes over the data folders that record-format-2.ts left with release 2c9f952. */
import { take } from '../../lib/collections.js';
import { openLake } from '../../lib/store/lake/open.js';
import { newDevice } from '../../lib/engine/device.js';
import * as lib from '../../lib/index.js';
import { migrate } from '../../lib/store/migration/index.js';
import { weir } from '../support/cli.js';
import { refused } from '../support/faults.js';
import { until } from '../support/stack.js';
import { storedText, tableNames, traces } from '../support/traces.js';
import { all, recorded } from './recording.js';
import { commandsFor, connect, describeStacks, useCopyOf, withoutIds } from './upgrade.js';
import { byPlace, expectRecountAgrees, expectSameCells } from './upgrade.js';

/** Lets a migration make one write of a kind that it has not made before, and then cuts it off. */
function interrupter() {
  const kinds = new Set<string>();
  const attempt =
    (isCut = false) =>
    async (call, next) => {
      if (isCut) return refused(call);
      const { TableName, RequestItems = {}, Key } = call.input;
      const folder =
        typeof Key === 'string' ? Key.split('/').slice(1, 4).join().replace(/\d.*/, '') : '';
      const kind = [call.action, TableName, ...Object.keys(RequestItems), folder].join();
      if (!/Put|Write|Update|Delete/.test(call.action) || kinds.has(kind)) return next(call);
      kinds.add(kind);
      isCut = true;
      await next(call);
      return refused(call);
    };
  return { kinds, attempt };
}

// The tests of a folder are one story, and run in order.
describe.each(['table', 'lake', 'lake-only'])('the folder %s', (name) => {
  const { config, outputs, sent, unjudged, stopped, settled } = recorded(`format-2/${name}`);
  const types = Object.keys(stopped.types);
  // This one has both a table and a lake, and is upgraded as a stack on AWS is.
  const isByHand = name === 'lake';
  const today = config.lake ? { ...config, lake: {} } : config;
  const local = useCopyOf(`format-2/${name}`, today, { migrates: !isByHand });
  const { command, json } = commandsFor(local);
  let stack: lib.Stack;
  beforeAll(async () => void (stack = await connect(local)));

  const isUnjudged = ({ device, time }) => device === unjudged.device && time === unjudged.time;
  const storedOf = async (type: string, filter = {}) =>
    byPlace(await all(lib.readings(stack, { type, ...filter })));
  /** The reading that waited in an inbox gets today's key, score and partition. */
  const settledOf = (type: string) =>
    byPlace(settled.types[type].readings).map((reading) =>
      isUnjudged(reading) ? { ...unjudged, values: reading.values } : reading,
    );

  async function expectAnswers(answers) {
    for (const type of types) {
      const { counts, quarantine } = answers.types[type];
      expect(await lib.status(stack, { type })).toMatchObject({ ...counts, warmup: null });
      const entries = await all(lib.quarantined(stack, { type }));
      expect(withoutIds(entries)).toMatchObject(withoutIds(quarantine));
    }
    expect(await all(lib.incidents(stack))).toMatchObject(answers.incidents);
    expect((await lib.overrides(stack)).mutes).toMatchObject(answers.mutes);
    expect(await lib.listSubscriptions(stack)).toMatchObject(answers.subscriptions);
  }

  if (isByHand) {
    test('is refused with the steps of the upgrade, until it is deployed again', async () => {
      const { status, stderr } = await local.intercepting(
        async () => describeStacks(outputs, local.endpoint),
        () => weir(['status', '--stack', local.stackName, '--endpoint-url', local.endpoint]),
      );
      expect(status).toBe(1);
      expect(stderr).toContain('An earlier release deployed that stack. Deploy it again');
      expect(stderr).toContain(`weir migrate --readings-table ${outputs.WeirReadingsTable}`);
    });

    test('refuses readers until a migration has ended, wherever it is interrupted', async () => {
      await expect(migrate(stack, { readingsTable: 'typo' })).rejects.toThrow(
        outputs.WeirReadingsTable,
      );
      await local.step('weir-plant-store-south');
      const { kinds, attempt } = interrupter();
      const isRefused = async () => {
        const erasing = lib.eraseDevice(stack, 'warm-2', { type: 'readings', confirm: 'warm-2' });
        await expect(erasing).rejects.toThrow('Run `weir migrate`');
        await expect(storedOf('meter')).rejects.toThrow('Run `weir migrate`');
        await expect(all(lib.quarantined(stack))).rejects.toThrow('Run `weir migrate`');
      };
      while (![...kinds].some((kind) => /^Delete.*copied/.test(kind))) {
        await isRefused();
        const migrating = local.intercepting(attempt(), async () => migrate(await connect(local)));
        await expect(migrating).rejects.toThrow('This fault was injected');
      }
      expect(kinds.size).toBeGreaterThan(12);
      const table = ['--readings-table', outputs.WeirReadingsTable];
      expect(await json('migrate', ...table)).toEqual({ migrated: 0 });
    });
  }

  test('opens with its counts, quarantine, incidents, mute, subscriptions and export', async () => {
    await expectAnswers(stopped);
    for (const type of types) {
      // All but the reading that is still in an inbox.
      const { csv } = settled.types[type];
      const judged = csv.replace(
        new RegExp(`^.*${new Date(unjudged.time).toISOString()}.*\n`, 'm'),
        '',
      );
      expectSameCells(await command('export', '--type', type), judged);
    }
  });

  test("has each device's history in its shard, and nothing else in the ledger table", async () => {
    // A rejected reading counts too.
    const { device, time, raw } = (await storedOf('readings', { device: 'warm-2', raw: true })).at(
      -1,
    );
    const { sensors } = (await stack.devices.read(device)).history;
    expect(sensors[0]).toMatchObject({ time, last: raw.temperature });
    expect(sensors[0].readings).toBeGreaterThan(40);
    const { items } = await traces(local);
    expect(items.filter(({ pk, sk }) => pk.S.endsWith('"') && sk.S === 'head')).toEqual([]);
  });

  test('closes the open window, with its old facts and a queued one', async () => {
    const heard = await local.subscribe('weir/plant/summaries/ops/pump-7');
    // The window's timer is overdue, so the facts go first.
    await local.step('weir-plant-facts');
    await local.drain();
    const { facts } = (await until(() => heard[0])).body;
    expect(Object.fromEntries(facts.map((fact) => [fact.property, fact.value]))).toEqual({
      pressure: 3.1,
      state: 'running',
      flow: 40,
    });
  });

  test('finishes what was queued or staged as the release would have, under the same keys', async () => {
    await expectAnswers(settled);
    for (const type of types) {
      expect(await storedOf(type)).toMatchObject(settledOf(type));
      await expectRecountAgrees(stack.ofType(type));
    }
  });

  test('releases an old quarantine entry', async () => {
    const [{ id, device, time, values }] = await all(lib.quarantined(stack, { device: 'warm-2' }));
    await lib.release(stack, [id], { force: true });
    await local.drain();
    expect(await storedOf('readings', { device, from: time, to: time + 1 })).toMatchObject([
      { values },
    ]);
    await expectRecountAgrees(stack);
  });

  test('recognises a resend of every reading, whatever became of it', async () => {
    const everything = () => Promise.all(types.map((type) => storedOf(type, { raw: true })));
    const resend = async (messages) => {
      for (const { device, payload, partition } of messages)
        await local.publishReadings(device, payload, partition);
      await local.drain();
    };
    const before = await everything();
    // Judging whole readings, the release dropped a sender's marks, and made no reading of "wet".
    const differs = ({ payload }) =>
      config.gate.enforce !== 'value' && /quality|wet/.test(JSON.stringify(payload));
    await resend(sent.filter((message) => !differs(message)));
    for (const type of types) await expectRecountAgrees(stack.ofType(type));
    await resend(sent.filter(differs));
    const after = await everything();
    const isNew = ({ marks = [] }) => name === 'table' && marks[0]?.reason === 'unreadable';
    expect(after.map((own) => own.filter((reading) => !isNew(reading)))).toEqual(before);
  });

  test('keeps nothing of the earlier stores, and nothing of a device that is then erased', async () => {
    const { objects } = await openLake(stack);
    const folders = (await take(objects.list(''))).map((path) => path.split('/')[0]);
    expect(new Set(folders)).toEqual(new Set(['delta', 'shards']));
    expect(await tableNames(local)).not.toContain(outputs.WeirReadingsTable);

    // Between them they have readings, withheld values, an incident and an unreadable message.
    const devices = ['cool-1', 'warm-2'];
    expect(await storedText(local, stack)).toMatch(/(?=[^]*cool-1)(?=[^]*warm-2)/);
    for (const device of devices)
      await lib.eraseDevice(stack, device, { type: 'readings', confirm: device });
    await local.drain();
    const named = (await storedText(local, stack))
      .split('\n')
      .filter((line) => /cool-1|warm-2/.test(line));
    // The name alone stays for a time, to turn away the device's queued messages.
    expect(named.filter((line) => !line.startsWith('["shards/'))).toEqual([]);
    for (const device of devices) {
      const erased = { ...newDevice(device), erasedAt: expect.any(Number) };
      expect(await stack.devices.read(device)).toEqual(erased);
    }
  });
});
