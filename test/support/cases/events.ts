/** Sound sensors, and a world that does something unusual. */
import { CLIMATE, freezer, ODD, room, rooms } from './buildings.js';
import {
  alter,
  between,
  dailyCycle,
  DAY,
  HOUR,
  inTimeOrder,
  rounded,
  several,
  uncounted,
  type Situations,
} from './world.js';

export const EVENTS: Situations = {
  healthy(world) {
    const samples = inTimeOrder(rooms(world));
    return { variables: CLIMATE, samples, fault: null, bounds: { lost: 0.001 } };
  },

  /** Only the newcomers count, each from its 51st reading. */
  'new-site'(world) {
    const from = world.onset;
    const depot = { from, temperature: world.between(7, 13), humidity: world.between(62, 70) };
    const site = [
      ...several(2, (i) => freezer(world, `freezer-${i + 1}`, { from })),
      ...several(world.integer(2, 4), (i) => room(world, `depot-${i + 1}`, depot)),
    ];
    for (const own of site) uncounted(own.slice(0, 50));
    const samples = inTimeOrder([...rooms(world).map(uncounted), ...site]);
    return { variables: CLIMATE, samples, bounds: { lost: 0.002, lostByReading: 0.03 } };
  },

  /** A room fills for a meeting each afternoon, and a freezer thaws. */
  'real-events'(world) {
    const offices = rooms(world).map(uncounted);
    for (let day = world.start + DAY; day < world.end; day += DAY) {
      const start = day + world.between(12, 15) * HOUR;
      const [length, peak] = [world.between(2.5, 4) * HOUR, world.between(600, 1000)];
      alter(between(offices[0], start, start + length), 'co2', 'good', (value, time) =>
        Math.round(value + peak * Math.sin((Math.PI * (time - start)) / length)),
      );
    }
    const freezers = several(3, (i) => uncounted(freezer(world, `freezer-${i + 1}`)));
    const thawing = between(freezers[0], world.onset);
    const thaw = world.between(30, 55) * world.interval;
    alter(thawing, 'temperature', null, (value, time) =>
      rounded(value + 20 * Math.min((time - world.onset) / thaw, 1), world.resolution),
    );
    alter(thawing.slice(0, 100), 'temperature', 'good');
    const samples = inTimeOrder([...offices, ...freezers]);
    return { variables: CLIMATE, samples, bounds: { lost: 0.02 } };
  },

  /** Pumps run for 2% of the time. Their runs count from the third day. */
  'standby-pumps'(world) {
    const [current, pressure] = [world.between(8, 20), world.between(3, 6)];
    const pumps = several(world.integer(6, 9), (i) => {
      let left = 0;
      const measure = () => {
        left = left === 0 && world.chance(0.004) ? world.integer(2, 8) : Math.max(left - 1, 0);
        return {
          current: left > 0 ? rounded(current + world.noise(0.2), 0.01) : 0,
          pressure: rounded(
            left > 0 ? pressure + world.noise(0.07) : 0.3 + world.noise(0.02),
            0.01,
          ),
        };
      };
      return world.record(`pump-${i + 1}`, measure, { to: world.start + 1100 * world.interval });
    });
    const samples = inTimeOrder(pumps);
    uncounted(
      samples.filter(({ time, values }) => time < world.start + 2 * DAY || !values.current),
    );
    const variables = { current: {}, pressure: {} };
    return { variables, samples, fault: null, bounds: { lost: 0.02, lostByReading: 0.3 } };
  },

  /** Only the temperatures after the step count. The first rooms to report it cannot know of the rest. */
  'fleet-steps-together'(world) {
    const samples = uncounted(inTimeOrder(rooms(world)));
    const step = world.pick([-1, 1]) * world.between(4, 8);
    alter(between(samples, world.onset), 'temperature', 'good', (value) =>
      rounded(value + step, world.resolution),
    );
    // A gate hears of the other devices' steps through an exchange, so up to two exchanges are lost.
    return { variables: CLIMATE, samples, fault: null, bounds: { lost: 0.02 } };
  },

  /** A room under a glass roof. Only its temperature counts, from the third day. */
  'own-daily-cycle'(world) {
    const odd = uncounted(room(world, ODD));
    const [swing, lead] = [world.between(3, 5), world.between(-4, 4) * HOUR];
    alter(odd, 'temperature', null, (value, time) =>
      rounded(value + swing * dailyCycle(time + lead), world.resolution),
    );
    alter(between(odd, world.start + 2 * DAY), 'temperature', 'good');
    const samples = inTimeOrder([...rooms(world).map(uncounted), odd]);
    return { variables: CLIMATE, samples, fault: null, bounds: { lost: 0.005, calledDrifting: 0 } };
  },
};
