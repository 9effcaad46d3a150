/** A visit is the exchange's look at one device's ledger, to report its incidents or find it silent. */

/** A device, and the `since` of the watch that asks for the visit. Null where a writer asks for it. */
export type Visit = readonly [device: string, watch: number | null];

/** Visits that fall due at about the same time, and are stored as one item. */
export interface VisitList {
  /** 0 for at once. */
  readonly dueAt: number;
  readonly visits: readonly Visit[];
}
