/** Globs, in which `*` stands for any text and `?` for one character. All else stands for itself. */

/** Makes a test of whether a text matches any of the globs. A long list of plain names costs one look-up. */
export function globMatcher(globs: readonly string[]): (text: string) => boolean {
  const plain = new Set(globs);
  const patterns = globs.filter((glob) => /[*?]/.test(glob)).map(patternOf);
  return (text) => plain.has(text) || patterns.some((pattern) => pattern.test(text));
}

/**
 * Each part between two stars is sought in a lookahead, which is never tried again. With a plain `.*`,
 * as glob libraries use, a sender could choose a name that takes minutes to refuse.
 */
function patternOf(glob: string): RegExp {
  const escaped = glob.replace(/[\\^$.+()[\]{}|]/g, '\\$&').replaceAll('?', '.');
  const [first, ...middle] = escaped.split('*');
  const end = middle.length > 0 ? `.*${middle.pop()}` : '';
  const sought = middle.map((part, i) => `(?=(.*?${part}))\\${i + 1}`);
  return new RegExp(`^${first}${sought.join('')}${end}$`, 'su');
}
