// The words follow DSH's own: session and 会话, subagent and 子智能体. A key that ends in `.one` is for a count of 1.
import { en } from './en.js';
import { zh as chinese } from './zh.js';

export { en };

/** @type {Record<string, string>} */
const singulars = {};
for (const [key, text] of Object.entries(chinese)) {
  // Chinese has no plural.
  if (`${key}.one` in en) singulars[`${key}.one`] = text;
}

export const zh = { ...singulars, ...chinese };
