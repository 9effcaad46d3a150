/** MQTT topic filters, in which a name in braces stands for a level: `esp/{device}/{variable}`. */

const NAMED_LEVEL = /^\{([A-Za-z][\w-]{0,63})\}$/;

/** The name that each level has in a template, if it has one. */
export function levelNames(template: string): (string | undefined)[] {
  return template.split('/').map((level) => NAMED_LEVEL.exec(level)?.[1]);
}

/** Every name but these two makes its level a tag. */
export function isTagName(name: string | undefined): name is string {
  return name !== undefined && name !== 'device' && name !== 'variable';
}

/** The plain MQTT filter of a template. */
export function filterOf(template: string): string {
  return template
    .split('/')
    .map((level) => (NAMED_LEVEL.test(level) ? '+' : level))
    .join('/');
}

/** Whether some topic matches both plain filters. A topic is a filter that matches only itself. */
export function overlap(first: string, second: string): boolean {
  // A wildcard in the first level does not match a reserved topic.
  if (first.startsWith('$') !== second.startsWith('$')) return false;
  const [a, b] = [first.split('/'), second.split('/')];
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    if (a[i] === '#' || b[i] === '#') return true;
    if (i >= a.length || i >= b.length) return false;
    if (a[i] !== b[i] && a[i] !== '+' && b[i] !== '+') return false;
  }
  return true;
}
