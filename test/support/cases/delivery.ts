/** Readings that arrive late, out of order or in pieces. */
import { addWildSpikes, CLIMATE, rooms, scattered } from './buildings.js';
import {
  alter,
  between,
  DAY,
  inTimeOrder,
  rounded,
  SECOND,
  uncounted,
  type Sample,
  type Situations,
  type World,
} from './world.js';

const inOrderOf = <T>(items: T[], arrival: (item: T) => number) =>
  items
    .map((item) => ({ item, at: arrival(item) }))
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item);

/** After an outage from the onset, the readings that were held alternate with live ones. Only those two count. */
function withBacklog(world: World, fleet: Sample[][], outage: number) {
  const { onset, interval } = world;
  const samples = inTimeOrder(fleet);
  uncounted([...between(samples, 0, onset), ...between(samples, onset + 2 * outage)]);
  const isHeld = (time: number) => time >= onset && time < onset + outage;
  return inOrderOf(samples, ({ time }) => (isHeld(time) ? time + outage + interval / 2 : time));
}

const outageOf = (world: World) =>
  world.interval * Math.round((world.between(0.6, 1) * DAY) / world.interval);

export const DELIVERY: Situations = {
  backlog(world) {
    const samples = withBacklog(world, addWildSpikes(world, rooms(world)), outageOf(world));
    return {
      variables: CLIMATE,
      samples,
      bounds: { caught: 0.95, lost: 0.003, lostByReading: 0.03 },
    };
  },

  /** The live readings' spikes point into the fleet's range, so only a device's history shows them. */
  'backlog-with-in-range-spikes'(world) {
    const [fleet, outage] = [rooms(world), outageOf(world)];
    for (const own of fleet) {
      const live = between(own, world.onset + outage).slice(10);
      alter(uncounted(scattered(world, live)), 'temperature', 'bad', (value) =>
        rounded(value + (value < 21.25 ? 1 : -1) * world.between(1.3, 2), world.resolution),
      );
    }
    const samples = withBacklog(world, fleet, outage);
    return { variables: CLIMATE, samples, bounds: { caughtByReading: 0.8, lostByReading: 0.03 } };
  },

  /** A history is sent at full speed, in messages of 50 readings of a device that overtake each other. */
  'chunks-out-of-order'(world) {
    const [warmup, size] = [300, 50];
    const fleet = rooms(world);
    const first = new Set(inTimeOrder(fleet).slice(0, warmup));
    const chunks = fleet.flatMap((own) => {
      const rest = own.filter((sample) => !first.has(sample));
      return rest.flatMap((_, i) => (i % size === 0 ? [rest.slice(i, i + size)] : []));
    });
    const longestDelay = world.between(3, 8) * size * world.interval;
    const late = inOrderOf(chunks, ([{ time }]) => time + world.between(0, longestDelay));
    const samples = [...first, ...late.flat()];
    return { variables: CLIMATE, warmup, samples, fault: null, bounds: { lost: 0.003 } };
  },

  'one-variable-a-message'(world) {
    const fleet = addWildSpikes(world, rooms(world, { to: world.start + 350 * world.interval }));
    const gap = world.pick([0.2, 1, 3]) * SECOND;
    const messages = fleet.flat().map(({ device, time, values, labels }) =>
      Object.keys(values).map((name, j) => ({
        device,
        time: time + j * gap,
        values: { [name]: values[name] },
        labels: { [name]: labels[name] },
      })),
    );
    const bounds = { caught: 0.98, lost: 0.002, lostByReading: 0.03 };
    return { variables: CLIMATE, samples: inTimeOrder(messages), bounds };
  },
};
