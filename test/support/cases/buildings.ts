import {
  alter,
  dailyCycle,
  DAY,
  HOUR,
  MINUTE,
  rounded,
  several,
  type Sample,
  type Schedule,
  type World,
} from './world.js';

export const CLIMATE = { temperature: {}, humidity: {}, co2: {} };

/** The device to which something happens. */
export const ODD = 'odd';

interface Room extends Schedule {
  /** The mean, in °C. */
  readonly temperature?: number;
  /** Half the daily range, in °C. */
  readonly swing?: number;
  readonly humidity?: number;
}

/** An office that warms by day, and whose CO2 builds up in working hours. */
export function room(world: World, device: string, options: Room = {}) {
  const {
    temperature = world.between(20, 22.5),
    swing = world.between(0.8, 1.3),
    humidity = world.between(39, 52),
    interval = world.interval,
  } = options;
  const [draught, damp] = [world.wander(0.15, 8 * HOUR), world.wander(1.1, 6 * HOUR)];
  const [fresh, occupied] = [world.between(410, 435), world.between(650, 1050)];
  const airChanged = 1 - Math.exp(-interval / (world.between(55, 85) * MINUTE));
  let co2 = fresh;
  const measure = (time: number) => {
    const hour = (time % DAY) / HOUR;
    co2 += airChanged * ((hour >= 8 && hour < 18 ? occupied : fresh) - co2);
    const warmth = temperature + swing * dailyCycle(time) + draught(time);
    return {
      temperature: rounded(warmth + world.noise(0.05), world.resolution),
      humidity: rounded(humidity + damp(time) + world.noise(0.15), world.resolution),
      co2: Math.round(co2 + world.noise(4)),
    };
  };
  return world.record(device, measure, options);
}

export const rooms = (world: World, options?: Room, count = world.fleetSize) =>
  several(count, (i) => room(world, `room-${i + 1}`, options));

/** A freezer whose compressor cycles every few readings. */
export function freezer(world: World, device: string, schedule?: Schedule) {
  const [setPoint, period] = [world.between(-22, -18), world.between(5, 9) * world.interval];
  const measure = (time: number) => {
    const cycle = 0.7 * Math.sin((2 * Math.PI * time) / period);
    return {
      temperature: rounded(setPoint + cycle + world.noise(0.1), world.resolution),
      humidity: rounded(78 + world.noise(1), world.resolution),
      co2: Math.round(420 + world.noise(5)),
    };
  };
  return world.record(device, measure, schedule);
}

/** About one in a hundred of a device's samples, and never two close together. */
export function scattered(world: World, samples: Sample[]) {
  let next = world.integer(0, 100);
  return samples.filter((_, i) => {
    if (i < next) return false;
    next += world.integer(20, 180);
    return true;
  });
}

/** Gives each device some temperatures that no room has, once its first `after` samples are past. */
export function addWildSpikes(world: World, devices: Sample[][], after = 150) {
  const size = world.between(150, 600);
  for (const samples of devices) {
    alter(scattered(world, samples.slice(after)), 'temperature', 'bad', (value) => value + size);
  }
  return devices;
}
