/** Stops compiling when `FleetInput` and the schema differ. The error names the field. */
import type * as z from 'zod';
import type { configSchema } from '../config.js';
import type { FleetInput } from './index.js';

type SchemaInput = z.input<typeof configSchema>;

/** Makes every field required, since a type that lacks an optional field is still assignable. */
type Filled<T> = T extends string ? T : T extends object ? { [K in keyof T]-?: Filled<T[K]> } : T;

type Assignable<From extends To, To> = From;

export type MatchesSchema = [
  Assignable<FleetInput, SchemaInput>,
  Assignable<SchemaInput, FleetInput>,
  Assignable<Filled<FleetInput>, Filled<SchemaInput>>,
  Assignable<Filled<SchemaInput>, Filled<FleetInput>>,
];
