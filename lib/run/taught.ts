/** Lets the installed model judge what has been stored. Its findings become annotations, and open incidents. */
import type { Stack } from '../store/stack.js';
import { groupBy, take } from '../collections.js';
import type { Device } from '../engine/device.js';
import { closeIncidents } from '../engine/health/index.js';
import { taughtValues, trackTaught, type TaughtValues } from '../engine/health/taught.js';
import { AHEAD, BEHIND, WAIT } from '../engine/taught/features.js';
import { Follower, type Progress } from '../engine/taught/follower.js';
import { Judge } from '../engine/taught/judge.js';
import { TAUGHT } from '../model/finding.js';
import { hindsightOf, type Revision } from '../model/revision.js';
import { between } from '../store/lake/filter.js';
import { settleSecondsOnAws, storeWindowSeconds } from '../store/lake/pace.js';
import { scan } from '../store/lake/scan.js';
import type { LakeView } from '../store/lake/view.js';
import { appendHindsight } from '../store/shards/outbox.js';
import { unpackDevice } from '../store/shards/shard-fleet.js';
import { follow, installedModel } from '../store/taught.js';
import { DAY, SECOND } from '../time.js';

/** A pass reads some hundred values of each sensor, so it waits until the wait for later ones is overdue by this share. */
const OVERDUE = 0.25;

export interface TaughtPass {
  readonly openView: () => Promise<LakeView>;
  readonly hasTime: () => boolean;
  /** Of the device types that set none. */
  readonly settleSeconds?: number;
}

interface Pass {
  readonly judge: Judge;
  /** The model judges what was received between these. Later rows may have others on their way between them. */
  readonly since: number;
  readonly until: number;
}

/** A shard that is left undone is done by the next pass. @returns Whether the model found anything. */
export async function judgeTaught(
  stack: Stack,
  { openView, hasTime, settleSeconds }: TaughtPass,
): Promise<boolean> {
  const { config, shards } = stack;
  const edits = await stack.annotations.read(config.type);
  const installed = installedModel(edits);
  if (!installed) {
    const change = edits.all.findLast(({ kind }) => kind === 'model' || kind === 'undo');
    if (edits.all.some(({ kind }) => kind === 'model') && change && change.at > Date.now() - DAY)
      await closeTaught(stack);
    return false;
  }
  const judge = new Judge(installed.model, config.variables);
  const settle = config.gate.settleSeconds ?? settleSeconds ?? settleSecondsOnAws(config.weir);
  const until =
    Date.now() - (settle > 0 ? 2 * (settle + storeWindowSeconds(config.weir)) * SECOND : 0);
  let view: LakeView | undefined;
  const pass = { judge, since: installed.since, until };

  let hasFound = false;
  for (const { shard, revision } of await shards.list()) {
    if (!hasTime()) break;
    const checkpoints = await shards.read(shard, revision);
    const waiting = checkpoints
      .flatMap(({ devices }) => [...devices].map(([name, packed]) => unpackDevice(name, packed)))
      .filter(({ lastSeen, taught }) => lastSeen >= pass.since && lastSeen !== taught?.doneWith);
    if (waiting.some((device) => isDue(device, pass)))
      hasFound =
        (await judgeDevices(stack, waiting, pass, (view ??= await openView()))) || hasFound;
  }
  return hasFound;
}

/** The time between the values of its slowest sensor. */
function intervalOf({ history }: Device, { judge }: Pass): number {
  return Math.max(...judge.places.map((place) => history.sensors?.[place]?.interval ?? 0));
}

function hasEnded({ lastSeen }: Device, { until }: Pass): boolean {
  return lastSeen < until - WAIT;
}

function isDue(device: Device, pass: Pass): boolean {
  const wait = Math.min(AHEAD * intervalOf(device, pass), WAIT);
  const waited = (device.newest ?? 0) - (device.taught?.through ?? -Infinity);
  return hasEnded(device, pass) || waited >= (1 + OVERDUE) * wait;
}

async function judgeDevices(
  stack: Stack,
  devices: readonly Device[],
  pass: Pass,
  view: LakeView,
): Promise<boolean> {
  const { config } = stack;
  const { since, until } = pass;
  const byName = new Map(devices.map((device) => [device.health.device, device]));
  const revisions: Revision[] = [];
  const blocks: { device: string; progress: Progress; values: TaughtValues[] }[] = [];
  const follower = new Follower(pass.judge, ({ device, judged, through, needsFrom }) => {
    for (const own of judged) for (const revision of own.revisions) revisions.push(revision);
    blocks.push({
      device,
      progress: { through, needsFrom, at: view.now },
      values: judged.map(taughtValues),
    });
  });

  // What an earlier model got to before it was removed may be long ago.
  const neededFrom = ({ taught }: Device): number | undefined =>
    (taught?.at ?? since) >= since ? taught?.needsFrom : undefined;
  const earliest = (timeOf: (device: Device) => number | undefined): number =>
    devices.reduce((first, own) => Math.min(first, timeOf(own) ?? Infinity), Infinity);
  // A device that is new to the model needs what came before. Twice the usual time leaves room for gaps.
  const receivedFrom = earliest((own) =>
    neededFrom(own) === undefined ? since - 2 * BEHIND * intervalOf(own, pass) : undefined,
  );
  const needed = {
    any: [between('time', earliest(neededFrom)), between('receivedAt', receivedFrom)],
  };
  const filter = { all: [needed, between('receivedAt', undefined, until + 1)] };
  for await (const shown of scan(view, { filter, of: 'all' })) {
    const { device, time, receivedAt } = shown.row;
    const own = byName.get(device ?? '');
    if (!own || time < (own.taught?.needsFrom ?? time)) continue;
    const isJudged = receivedAt >= since && time > (own.taught?.through ?? -Infinity);
    follow(follower, { variables: config.variables, edits: view.edits }, shown, isJudged);
  }
  follower.flush((name) => hasEnded(byName.get(name) as Device, pass));

  // The annotations go first, since appending one again changes nothing.
  const { observeUntil = 0 } = await stack.snapshots.head();
  const observeOnly = config.gate.observeOnly || Date.now() < (observeUntil ?? 0) || undefined;
  await appendHindsight(
    stack,
    revisions.flatMap((revision) => hindsightOf({ ...revision, observeOnly })),
  );
  const blocksOf = groupBy(blocks, ({ device }) => device);
  const changed = [...byName].filter(
    ([name, device]) => blocksOf.has(name) || hasEnded(device, pass),
  );
  await stack.devices.change(
    changed.map(([name]) => name),
    (fleet, names) => {
      for (const name of names) {
        const [device, before] = [fleet.device(name), byName.get(name) as Device];
        // Another pass has got in first, or the device has been erased.
        if (
          device.taught?.through !== before.taught?.through ||
          device.erasedAt !== before.erasedAt
        )
          continue;
        for (const { progress, values } of blocksOf.get(name) ?? []) {
          if (device.retiredAt === null)
            fleet.report(values.flatMap((own) => trackTaught(config, device.health, own)));
          device.taught = progress;
        }
        if (hasEnded(before, pass))
          device.taught = {
            through: 0,
            needsFrom: 0,
            at: 0,
            ...device.taught,
            doneWith: before.lastSeen,
          };
      }
    },
  );
  return revisions.length > 0;
}

/** With no model, nothing else would close them. */
async function closeTaught({ config, health, devices }: Stack): Promise<void> {
  const open = await take(health.incidents.query({ open: true }));
  const own = open.filter(({ kind, type }) => kind === TAUGHT && type === config.type);
  await devices.change([...new Set(own.map(({ device }) => device))], (fleet, names) => {
    for (const name of names)
      fleet.report(
        closeIncidents(fleet.device(name).health, Date.now(), ({ kind }) => kind === TAUGHT),
      );
  });
}
