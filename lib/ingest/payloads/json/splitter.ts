/**
 * Cuts a run of JSON values, such as the inside of an array, into the text of each. It parses none,
 * so one that is not JSON spoils no other. A streaming parser would stop there, or at Python's `NaN`.
 * @returns The values that have ended, and the text after them.
 */
export function splitJson(text: string): { values: string[]; rest: string } {
  const values: string[] = [];
  let [start, depth, inString] = [0, 0, false];
  function cut(end: number, next: number): void {
    const value = text.slice(start, end).trim();
    if (value !== '') values.push(value);
    start = next;
  }
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (character === '"') inString = !inString;
    else if (inString) i += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if (depth === 0 && (character === ',' || character === ']')) cut(i, i + 1);
    else if (depth > 0 && (character === '}' || character === ']') && --depth === 0)
      cut(i + 1, i + 1);
  }
  return { values, rest: text.slice(start) };
}
