import type { Check, SentValue } from '../check.js';

/** A variable that the user marked `required` has no value. */
export const required: Check<SentValue> = {
  appliesTo: (variable) => variable.required,

  inspect({ variable: { name }, value }) {
    if (value !== null) return null;
    const detail = `${name} is missing, and is required`;
    return { variable: name, quality: 'bad', reason: 'required', value, expected: null, detail };
  },
};
