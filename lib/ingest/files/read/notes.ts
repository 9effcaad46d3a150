/** Tells the user something that was inferred about a file. */
export type Notify = (text: string) => void;

const LISTED = 12;

/** Names for a sentence: all of a few, or the first of many. */
export function list(names: readonly string[]): string {
  if (names.length <= LISTED + 1) return names.join(', ');
  return `${names.slice(0, LISTED).join(', ')} and ${names.length - LISTED} more`;
}
