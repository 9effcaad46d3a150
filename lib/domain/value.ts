/** Numeric, counter and angle: a finite number. Ordinal and nominal: text. Binary: a boolean. Missing: null. */
export type Value = number | string | boolean | null;
