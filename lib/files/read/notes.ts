export type Say = (text: string) => void;

/** A file is read more than once, and a remark may apply to many rows, but each is made once. */
export function sayOnce(listener?: Say): Say {
  const said = new Set<string>();
  return (text) => {
    if (!said.has(text)) listener?.(text);
    said.add(text);
  };
}

const LISTED = 12;

/** Names for a sentence: all of a few, or the first of many. */
export function list(names: readonly string[]): string {
  if (names.length <= LISTED + 1) return names.join(', ');
  return `${names.slice(0, LISTED).join(', ')} and ${names.length - LISTED} more`;
}
