/** The last step of a web IRI's path. Any other text is its own local name. */
export function localName(text: string): string {
  if (siteOf(text) === undefined) return text;
  let end = text.length;
  while (text[end - 1] === '/' || text[end - 1] === '#') end--;
  const start = Math.max(text.lastIndexOf('/', end - 1), text.lastIndexOf('#', end - 1)) + 1;
  const name = text.slice(start, end);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** A web IRI's host. */
export function siteOf(text: string): string | undefined {
  return /^[a-z][a-z0-9+.-]*:\/\/([^/#]*)/i.exec(text)?.[1];
}

/** Splits at punctuation, case changes and digits, and drops case and accents. */
export function words(text: string): string[] {
  const spaced = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
}

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Removes spaces from both ends, and the NULs that C strings and fixed-width exports leave. */
export function trim(text: string): string {
  let end = text.length;
  while (end > 0 && text.charCodeAt(end - 1) <= 0x20) end--;
  return text.slice(0, end).trim();
}

/** Case-folds a name for comparison, and evens out full-width characters and white space. */
export function fold(text: string): string {
  if (/^[!-~]*$/.test(text)) return text.toLowerCase();
  return trim(text.normalize('NFKC')).toLowerCase().replace(/\s+/g, ' ');
}

/** A property's name, the same however it is spelt. A final sign is kept, since a meter's `energy+` and `energy-` are import and export. */
export function spelling(property: string): string {
  const name = localName(property);
  const sign = /[+%-]$/.exec(name)?.[0] ?? '';
  return words(name).join(' ') + sign || name;
}
