'use strict';

const { loadAddon } = require('./addon.js');
const { isPlainObject } = require('./options.js');

/**
 * @param {string} json
 * @returns {Promise<any>}
 */
async function send(json) {
  return JSON.parse(await loadAddon().call(json));
}

/**
 * Refuses a request that cannot be put into JSON. The library's own refusal gives the reply its operation's shape.
 * @param {unknown} op
 * @param {unknown} cause
 * @returns {Promise<any>}
 */
async function refuse(op, cause) {
  const refusal = await send(JSON.stringify({ op: typeof op === 'string' ? op : undefined, host: null }));
  return { ...refusal, message: `The request is not valid: ${cause}.` };
}

/**
 * JSON.stringify drops functions and symbols, so `root: getRoot` would select the real home. The library refuses null.
 * @param {string} _name
 * @param {unknown} value
 */
function keepMistakes(_name, value) {
  return typeof value === 'function' || typeof value === 'symbol' ? null : value;
}

/**
 * @param {any} request an object, or its JSON
 * @returns {Promise<any>}
 */
async function call(request) {
  if (typeof request === 'string') return send(request);
  if (!isPlainObject(request)) return refuse(request?.op, 'it is not a plain object');
  // JSON would make `{}` of a Map, and the copies would stay.
  if (request.backendRoots !== undefined && !isPlainObject(request.backendRoots)) {
    return refuse(request.op, '`backendRoots` is not a plain object');
  }
  let json;
  try {
    json = JSON.stringify(request, keepMistakes);
  } catch (error) {
    return refuse(request.op, error);
  }
  return send(json);
}

module.exports = { call, refuse };
