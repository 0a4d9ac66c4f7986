'use strict';

/**
 * Whether a copy of it has all that it says. A copy of `true`, a URL, a Map or a promise has nothing, and one of a
 * class instance lacks what it inherits. A lost `root` would select the real home, and a lost `dryRun` would delete.
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isPlainObject(value) {
  if (typeof value !== 'object' || value === null) return false;
  const inherited = Object.getPrototypeOf(value);
  // Not `=== Object.prototype`: each `vm` context, such as a test runner's, has its own.
  const inheritsNothing = inherited === null || Object.hasOwn(inherited, 'isPrototypeOf');
  return inheritsNothing && Object.keys(value).length === Object.getOwnPropertyNames(value).length;
}

module.exports = { isPlainObject };
