/** One device's junk must not become the fleet's idea of normal. */
import { addWildSpikes, CLIMATE, ODD, room, rooms } from './buildings.js';
import {
  alter,
  DAY,
  HOUR,
  inTimeOrder,
  MINUTE,
  SECOND,
  several,
  uncounted,
  type Sample,
  type Schedule,
  type Situation,
  type Situations,
  type World,
} from './world.js';

/** Spikes after the warm-up show whether its junk has blinded the gate. */
function withLaterSpikes(world: World, fleet: Sample[][], after?: number): Situation {
  const samples = inTimeOrder(addWildSpikes(world, fleet, after));
  const bounds = { caught: 0.98, lost: 0.002, caughtByReading: 0.98 };
  return { variables: CLIMATE, samples, bounds };
}

/** The first room starts with so many of one sentinel. */
function afterSentinels(world: World, sentinel: number, count: number, fleet = rooms(world)) {
  alter(uncounted(fleet[0].slice(0, count)), 'temperature', null, () => sentinel);
  return withLaterSpikes(world, fleet, count + 150);
}

/** Slow rooms, and a fast device that repeats one plausible reading. Only the rooms count. */
function besideStuckDevice(
  world: World,
  slow: Schedule,
  fast: Schedule,
  count?: number,
): Situation {
  const [{ values }] = room(world, ODD, { to: world.start + 1 });
  const stuck = uncounted(world.record(ODD, () => ({ ...values }), fast));
  const samples = inTimeOrder([stuck, ...rooms(world, slow, count)]);
  return { variables: CLIMATE, samples, bounds: { lost: 0.002, lostByReading: 0.03 } };
}

export const CAPTURE: Situations = {
  'junk-in-the-warm-up': (world) =>
    afterSentinels(world, world.pick([3.4e38, -3.4e38, 2 ** 32 - 1, -9999]), world.integer(20, 45)),

  /** They come singly, from any room. */
  'fifteen-65535s-in-the-warm-up'(world) {
    const fleet = rooms(world);
    const early = inTimeOrder(fleet);
    const glitches = several(15, (i) => early[60 * i + world.integer(0, 59)]);
    alter(uncounted(glitches), 'temperature', null, () => 65535);
    return withLaterSpikes(world, fleet);
  },

  'sentinel-from-one-of-two-devices'(world) {
    const pair = rooms(world, { to: world.start + 2200 * world.interval }, 2);
    return afterSentinels(world, world.pick([65535, -9999, -127]), world.integer(320, 450), pair);
  },

  'chatty-and-stuck'(world) {
    const [from, to] = [world.start + 1.25 * DAY, world.start + 2.5 * DAY];
    const interval = Math.round(world.interval / (world.fleetSize * world.between(4, 7)));
    return besideStuckDevice(world, { to }, { from, to, interval });
  },

  'stuck-at-10-hz-from-the-start'(world) {
    const from = world.start + world.integer(0, 23) * HOUR;
    const span = { from, to: from + 12 * MINUTE };
    const slow = { ...span, interval: world.integer(4, 8) * SECOND };
    return besideStuckDevice(world, slow, { ...span, interval: SECOND / 10 }, 20);
  },

  /** A device joins, and sends as many random words as the rest send readings. */
  'garbage-flood'(world) {
    const to = world.start + 4 * DAY;
    const word = () => world.integer(0, 65535);
    const garbage = world.record(
      ODD,
      () => ({ temperature: word(), humidity: word(), co2: word() }),
      {
        from: world.start + world.integer(36, 48) * HOUR,
        to,
        interval: Math.round(world.interval / world.fleetSize),
      },
    );
    for (const variable of Object.keys(CLIMATE)) alter(garbage, variable, 'bad');
    const samples = inTimeOrder([...addWildSpikes(world, rooms(world, { to })), garbage]);
    const bounds = { caught: 0.95, lost: 0.002, caughtByReading: 0.98, lostByReading: 0.03 };
    return { variables: CLIMATE, samples, bounds };
  },
};
