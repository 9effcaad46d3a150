/** Marks and tags, which repeat from row to row. Each distinct one is stored once. */
import * as z from 'zod';
import type { Mark } from '../../domain/mark.js';
import { text } from '../fields.js';

export const quality = z.enum(['suspect', 'bad']);
export const mark = z.object({ variable: text, quality, reason: text, withheld: z.boolean() });
export const tags = z.record(text, text);

export const markTuple = z.tuple([text, quality, text, z.boolean()]);
export type MarkTuple = z.infer<typeof markTuple>;

export function toMarkTuple({ variable, quality: level, reason, withheld }: Mark): MarkTuple {
  return [variable, level, reason, withheld];
}

export function fromMarkTuple([variable, level, reason, withheld]: MarkTuple): Mark {
  return { variable, quality: level, reason, withheld };
}

/** Numbers the distinct items that it is shown. */
export class Dictionary<T> {
  readonly items: T[] = [];
  private readonly indexes = new Map<string, number>();

  indexOf(item: T): number {
    const key = JSON.stringify(item);
    const index = this.indexes.get(key) ?? this.items.push(item) - 1;
    this.indexes.set(key, index);
    return index;
  }
}

/** @throws If a record refers to an item that its dictionary lacks. */
export function lookUp<T>(items: readonly T[], index: number): T {
  if (!(index in items)) throw new RangeError(`The dictionary has no item ${index}.`);
  return items[index];
}
