import { memo } from './maps.js';
import { localName, siteOf, words } from '../text.js';

/** What the ranking reads from an IRI or a piece of text. */
export interface Term {
  /** The text, interned so that equal texts compare quickly. */
  readonly text: string;
  /** The words of the local name, in the singular, without stop words such as "of" and "the". */
  readonly words: readonly string[];
  readonly site: string | undefined;
  /** An IRI without its local name. */
  readonly namespace: string;
  /** The share of letters among the letters and digits. */
  readonly letters: number;
  readonly isImage: boolean;
  readonly isDate: boolean;
}

const STOP_WORDS = new Set(['a', 'and', 'at', 'by', 'for', 'from', 'in', 'of', 'the', 'to']);

export const termOf = memo((text): Term => {
  const name = localName(text);
  const all = words(name);
  let letters = 0;
  let characters = 0;
  for (const word of all) {
    characters += word.length;
    if (word[0] > '9') letters += word.length;
  }
  return {
    text,
    words: all.filter((word) => !STOP_WORDS.has(word)).map(singular),
    site: siteOf(text),
    namespace: text.slice(0, Math.max(text.lastIndexOf('/'), text.lastIndexOf('#')) + 1),
    letters: letters / (characters || 1),
    isImage: /\.(jpe?g|png|svg|gif)\b/i.test(text),
    isDate: /^\d{4}-\d\d-\d\d/.test(text),
  };
});

function singular(word: string): string {
  if (word.length < 4 || !word.endsWith('s') || word.endsWith('ss')) return word;
  return word.endsWith('ies') ? `${word.slice(0, -3)}y` : word.slice(0, -1);
}

/** The sort of thing that a property tells, going by the words in its name. */
const ROLES = {
  identifier: ['id', 'code', 'uuid', 'serial'],
  when: ['date'],
  who: ['director', 'author', 'artist', 'creator', 'writer', 'founder', 'owner', 'manufacturer'],
  what: ['genre', 'family', 'genus', 'class', 'occupation', 'category', 'description'],
  where: ['country', 'location', 'place', 'city', 'state', 'region', 'nationality'],
  name: ['name', 'title'],
};

export interface PropertyTerm extends Term {
  readonly role: keyof typeof ROLES | 'type' | 'other';
  /** ln of the number of words in the name. */
  readonly wordiness: number;
}

export const propertyTermOf = memo((property): PropertyTerm => {
  const all = words(localName(property));
  const term = termOf(property);
  return { ...term, role: roleOf(all, term), wordiness: Math.log(all.length || 1) };
});

function roleOf(all: readonly string[], { site }: Term): PropertyTerm['role'] {
  if (all.join(' ') === 'type') return 'type';
  // RDF vocabularies run words together, as in `filmid`. A sensor's `humid` is no identifier.
  if (site !== undefined && all.at(-1)?.endsWith('id')) return 'identifier';
  const roles = Object.keys(ROLES) as (keyof typeof ROLES)[];
  return roles.find((role) => ROLES[role].some((word) => all.includes(word))) ?? 'other';
}
