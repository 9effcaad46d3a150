/** Sound sensors out of doors, whose values wrap round, rest for weeks or reach the end of their scale. */
import {
  alter,
  dailyCycle,
  DAY,
  HOUR,
  inTimeOrder,
  rounded,
  several,
  uncounted,
  type Situations,
} from './world.js';

export const WEATHER: Situations = {
  /** Only the readings that cross north count. */
  'wind-through-north'(world) {
    const prevailing = world.between(-12, 12);
    const masts = several(world.integer(4, 7), (i) => {
      const [veer, gusts] = [world.wander(22, 6 * HOUR), world.wander(0.9, 4 * HOUR)];
      const own = world.record(`mast-${i + 1}`, (time) => ({
        direction: Math.round(720 + prevailing + veer(time) + world.noise(2)) % 360,
        speed: rounded(Math.max(5 + gusts(time) + world.noise(0.1), 0), 0.1),
      }));
      const directions = own.map(({ values }) => Number(values.direction));
      uncounted(own.filter((_, k) => k === 0 || Math.abs(directions[k] - directions[k - 1]) < 180));
      return own;
    });
    return {
      variables: { direction: { type: 'angle' }, speed: {} },
      samples: inTimeOrder(masts),
      fault: null,
      bounds: { lost: 0.005, lostByReading: 0.04 },
    };
  },

  /** A station reports hourly, from a dry season into a wet one. Only hours of 5 mm or more count. */
  'heavy-rain'(world) {
    const wetSeason = world.start + world.between(60, 90) * DAY;
    const [warmth, front] = [world.wander(3, 3 * DAY), world.wander(6, 3 * DAY)];
    let [hoursLeft, intensity, chill] = [0, 0, 0];
    const measure = (time: number) => {
      const wet = time > wetSeason;
      if (hoursLeft > 0) hoursLeft--;
      else if (world.chance(wet ? 0.015 : 0.004)) {
        hoursLeft = world.integer(1, 7);
        intensity = wet ? Math.exp(world.between(-1, 3)) : 0.3;
      }
      const rain = hoursLeft > 0 ? intensity * Math.exp(world.between(-1.5, 1)) : 0;
      chill = 0.7 * chill + 0.6 * Math.log1p(rain);
      return {
        temperature: rounded(18 + 4 * dailyCycle(time) + warmth(time) - chill, 0.1),
        pressure: rounded(1010 + front(time), 0.1),
        rain: rounded(rain, 0.1),
      };
    };
    const schedule = { interval: HOUR, to: wetSeason + 150 * DAY };
    const samples = uncounted(world.record('station', measure, schedule));
    alter(
      samples.filter(({ values }) => Number(values.rain) >= 5),
      'rain',
      'good',
    );
    const variables = { temperature: {}, pressure: {}, rain: {} };
    return { variables, samples, fault: null, bounds: { lost: 0.05 } };
  },

  /** Hygrometers touch the top of their scale on damp nights, and stay there in a fog. Only those values count. */
  'saturating-humidity'(world) {
    const top = world.pick([99.9, 100]);
    const fogLasts = world.between(1, 2) * DAY;
    const gardens = several(world.integer(4, 8), (i) => {
      const [warmth, damp] = [world.wander(1, 12 * HOUR), world.wander(3, 8 * HOUR)];
      const usual = world.between(80, 90);
      return world.record(`garden-${i + 1}`, (time) => {
        const inside = Math.min(time - world.onset, world.onset + fogLasts - time);
        const fog = Math.min(Math.max(inside / (5 * HOUR), 0), 1);
        const cycle = dailyCycle(time) * (1 - 0.7 * fog);
        const humidity = usual - 15 * cycle + 35 * fog + damp(time) + world.noise(0.3);
        return {
          temperature: rounded(8 + 4 * cycle + warmth(time) + world.noise(0.05), 0.1),
          humidity: Math.min(rounded(humidity, 0.1), top),
        };
      });
    });
    const samples = uncounted(inTimeOrder(gardens));
    alter(
      samples.filter(({ values }) => values.humidity === top),
      'humidity',
      'good',
    );
    const variables = { temperature: {}, humidity: {} };
    return { variables, samples, fault: null, bounds: { lost: 0.02 } };
  },
};
