import { words } from '../text.js';

/** What a subscription's `entity` asks for. */
export type Query =
  | { readonly type: 'every' }
  | { readonly type: 'exact'; readonly id: string }
  | { readonly type: 'keywords'; readonly words: readonly string[] };

/**
 * Several words, or one of letters alone, are keywords. Other text, such as `pump-7`, is an id or
 * an IRI, and so is anything in angle brackets.
 */
export function parseQuery(entity: string): Query {
  const text = entity.trim();
  if (text === '*') return { type: 'every' };
  if (text.startsWith('<') && text.endsWith('>')) {
    return { type: 'exact', id: text.slice(1, -1).trim() };
  }
  const keywords = /\s|^[\p{L}\p{M}]+$/u.test(text) ? words(text) : [];
  return keywords.length > 0 ? { type: 'keywords', words: keywords } : { type: 'exact', id: text };
}
