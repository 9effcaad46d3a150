/** A string, which may be cut short, or a character that gives JSON its structure. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/gs;

/**
 * Cuts a run of JSON values, such as the inside of an array, into the text of each. It parses none,
 * so one that is not JSON spoils no other. A streaming parser would stop there, or at Python's `NaN`.
 * @returns The values that have ended, and the text after them.
 */
export function splitJson(text: string): { values: string[]; rest: string } {
  const values: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' || token === '[') depth++;
    const isSeparator = depth === 0 && (token === ',' || token === ']');
    const isEnd = depth > 0 && (token === '}' || token === ']') && --depth === 0;
    if (!isSeparator && !isEnd) continue;
    const value = text.slice(start, isEnd ? index + 1 : index).trim();
    if (value !== '') values.push(value);
    start = index + 1;
  }
  return { values, rest: text.slice(start) };
}
