/** A reading's score and verdict, beside the truth. */
export interface Scored {
  score: number;
  rejected: boolean;
  fault: boolean;
}

export const mean = (values: number[]) => values.reduce((a, b) => a + b, 0) / values.length;

/** ROC-AUC and average precision, with tied scores taken together as scikit-learn takes them. */
export function ranking(rows: Scored[]) {
  const ordered = rows.toSorted((a, b) => b.score - a.score);
  const faults = rows.filter((row) => row.fault).length;
  const good = rows.length - faults;
  let [auc, ap, hits, alarms] = [0, 0, 0, 0];
  for (let i = 0; i < ordered.length;) {
    const [hitsBefore, alarmsBefore, { score }] = [hits, alarms, ordered[i]];
    do {
      if (ordered[i].fault) hits++;
      else alarms++;
    } while (ordered[++i]?.score === score);
    auc += (((alarms - alarmsBefore) / good) * (hits + hitsBefore)) / 2 / faults;
    ap += (((hits - hitsBefore) / faults) * hits) / (hits + alarms);
  }
  return { auc, ap };
}

export function verdicts(rows: Scored[]) {
  const count = (fault: boolean, rejected: boolean) =>
    rows.filter((row) => row.fault === fault && row.rejected === rejected).length;
  const [hits, misses, alarms] = [count(true, true), count(true, false), count(false, true)];
  return {
    recall: hits / (hits + misses),
    falseRejects: alarms / (alarms + count(false, false)),
    f1: hits / (hits + (misses + alarms) / 2),
  };
}

export function deviation(values: number[]) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** The size-weighted mean standard deviation within groups, each column in units of `scales`. */
export function spread(groups: number[][][], scales: number[]) {
  const within = (rows: number[][]) =>
    mean(scales.map((scale, j) => deviation(rows.map((row) => row[j])) / scale));
  const size = groups.reduce((total, rows) => total + rows.length, 0);
  return groups.reduce((total, rows) => total + (within(rows) * rows.length) / size, 0);
}
