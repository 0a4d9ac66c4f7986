'use strict';

/**
 * Spreading `true`, a URL, a Map or a promise gives no options at all, which would select the real home.
 * @param {unknown} value
 * @returns {value is object}
 */
function isOptions(value) {
  return Object.prototype.toString.call(value) === '[object Object]';
}

module.exports = { isOptions };
