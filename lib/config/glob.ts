/** Globs, in which `*` stands for any text and `?` for one character. All else stands for itself. */

/** Makes a test of whether a text matches any of the globs. A long list of plain names costs one look-up. */
export function globMatcher(globs: readonly string[]): (text: string) => boolean {
  const plain = new Set(globs);
  const wild = globs.filter((glob) => /[*?]/.test(glob));
  return (text) => plain.has(text) || wild.some((glob) => matches(glob, text));
}

/** Only the last `*` is ever tried again, so the time is at most the product of the two lengths. */
function matches(glob: string, text: string): boolean {
  let inGlob = 0;
  let inText = 0;
  let afterStar = -1;
  let starEnd = 0;
  while (inText < text.length) {
    if (glob[inGlob] === '*') {
      afterStar = ++inGlob;
      starEnd = inText;
      if (afterStar === glob.length) return true;
    } else if (glob[inGlob] === '?') {
      inGlob++;
      inText = nextCharacter(text, inText);
    } else if (glob[inGlob] === text[inText]) {
      inGlob++;
      inText++;
    } else if (afterStar < 0) {
      return false;
    } else {
      inGlob = afterStar;
      inText = starEnd = nextCharacter(text, starEnd);
    }
  }
  while (glob[inGlob] === '*') inGlob++;
  return inGlob === glob.length;
}

function nextCharacter(text: string, index: number): number {
  return index + ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
}
