import { noticeKey } from '../../../lib/domain/notice.js';

function records() {
  const kept = new Map();
  return {
    kept,
    put: async (key, record) => void kept.set(key, structuredClone(record)),
    async *list() {
      yield* [...kept.values()];
    },
    remove: async (keys) => keys.forEach((key) => kept.delete(key)),
  };
}

/** The stores of incidents, in memory. Each shows what it holds as `kept`. */
export function healthInMemory() {
  const [visits, incidents] = [records(), records()];
  const roster = new Set();
  let lists = 0;
  return {
    visits: {
      ...visits,
      add: (list) => visits.put(`${++lists}`, { ...list, id: `${lists}` }),
      async *dueBy(time) {
        const due = [...visits.kept.values()].filter(({ dueAt }) => dueAt <= time);
        yield* due.sort((a, b) => a.dueAt - b.dueAt);
      },
    },
    incidents: { ...incidents, put: (incident) => incidents.put(noticeKey(incident), incident) },
    roster: { kept: roster, add: async (devices) => devices.forEach((name) => roster.add(name)) },
    notices: records(),
    bulletins: records(),
    mutes: records(),
  };
}
