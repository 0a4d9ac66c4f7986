// The package's functions. Their types and documentation are in ../types/index.d.ts.
'use strict';

const { call, refuse } = require('./call.js');
const { deleteViaGateway } = require('./gateway.js');
const { isPlainObject } = require('./options.js');

/** @import * as Api from '../types/index.js' */

/**
 * Joins a function's arguments and its options into one request.
 * @param {{op: string} & Record<string, unknown>} fixed
 * @param {unknown} options
 * @param {(request: any) => Promise<any>} run
 * @returns {Promise<any>}
 */
async function operate(fixed, options = {}, run = call) {
  if (!isPlainObject(options)) return refuse(fixed.op, 'the options are not a plain object');
  const clash = Object.keys(fixed).find((name) => Object.hasOwn(options, name));
  if (clash) return refuse(fixed.op, `\`${clash}\` is not an option of this function`);
  return run({ ...fixed, ...options });
}

/** @type {typeof Api.deleteSessions} */
function deleteSessions(host, sessions, options) {
  return operate({ op: 'delete', host, sessions }, options, ({ rpc, rpcTimeoutMs, ...request }) =>
    rpc === undefined ? call(request) : deleteViaGateway(request, rpc, rpcTimeoutMs),
  );
}

/** @type {typeof Api.deleteSession} */
function deleteSession(host, session, options) {
  return deleteSessions(host, [session], options);
}

/** @type {typeof Api.listSessions} */
function listSessions(host, options) {
  return operate({ op: 'list', host }, options);
}

/** @type {typeof Api.showSession} */
function showSession(host, session, options) {
  return operate({ op: 'show', host, session }, options);
}

/** @type {typeof Api.exportSession} */
function exportSession(host, session, options) {
  return operate({ op: 'export', host, session }, options);
}

/** @type {typeof Api.usage} */
function usage(host, options) {
  return operate({ op: 'usage', host }, options);
}

/** @type {typeof Api.sweep} */
function sweep(host, options) {
  return operate({ op: 'sweep', host }, options);
}

/**
 * Anything else is sent as `text`, for the library to refuse.
 * @param {Api.Sought} sought
 */
function fieldsOf(sought) {
  if (Array.isArray(sought)) return { texts: sought };
  if (!isPlainObject(sought)) return { text: sought };
  // Only these, so that a `root` or a `dryRun` in the wrong argument is refused and not lost.
  const isShape = Object.keys(sought).every((name) => name === 'pattern' || name === 'secrets');
  return isShape ? sought : { text: sought };
}

/** @type {typeof Api.find} */
function find(host, sought, options) {
  return operate({ op: 'find', host, ...fieldsOf(sought) }, options);
}

/** @type {typeof Api.redact} */
function redact(host, sought, options) {
  return operate({ op: 'redact', host, ...fieldsOf(sought) }, options);
}

/** @type {typeof Api.info} */
function info(options) {
  return operate({ op: 'info' }, options);
}

module.exports = { call, deleteSession, deleteSessions, listSessions, showSession, exportSession, usage, sweep, find, redact, info };
