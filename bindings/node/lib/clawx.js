// ClawX's IPC channel, HTTP route and service function, served by one delete.
'use strict';

const { readSessionKey, sendJson } = require('./http.js');
const { deleteSession } = require('./index.js');
const { isPlainObject } = require('./options.js');

/** @import { DeleteReply, Reason } from '../types/index.js' */
/** @import * as Api from '../types/clawx.js' */

const OPTIONS = ['root', 'tempDir', 'extraRoots', 'verify', 'backendRoots', 'rpc', 'rpcTimeoutMs'];

/** @type {Partial<Record<Reason, number>>} */
const STATUS = {
  'invalid-request': 400,
  'invalid-id': 400,
  'out-of-scope': 400,
  unknown: 404,
  active: 409,
  busy: 409,
};

/**
 * @param {DeleteReply} reply
 * @returns {Api.Outcome}
 */
function outcome(reply) {
  if (reply.ok) return { status: 200, body: { success: true }, reply };
  const { reason = 'internal', message = reason } = reply;
  return { status: STATUS[reason] ?? 500, body: { success: false, error: message, reason }, reply };
}

/**
 * @param {Reason} reason
 * @param {string} message
 * @returns {Api.Outcome}
 */
function failure(reason, message) {
  const searched = { files: 0, bytes: 0 };
  return outcome({ ok: false, reason, message, dryRun: false, bytes: 0, warnings: [], results: [], searched });
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @type {typeof Api.createDeleter} */
function createDeleter(options = {}) {
  if (!isPlainObject(options) || Object.keys(options).some((name) => !OPTIONS.includes(name))) {
    throw new TypeError(`createDeleter takes an object with no other options than ${OPTIONS.join(', ')}.`);
  }
  // ClawX lets a user delete a chat that is still answering.
  const deleteOptions = options.rpc ? { ...options, stopActive: true } : { ...options };

  /** @type {Api.Deleter['remove']} */
  async function remove(sessionKey) {
    if (typeof sessionKey !== 'string') return failure('invalid-request', 'The session key must be a string.');
    try {
      return outcome(await deleteSession('openclaw', sessionKey, deleteOptions));
    } catch (error) {
      return failure('internal', messageOf(error));
    }
  }

  /** @type {Api.Deleter['ipc']} */
  async function ipc(_event, sessionKey) {
    return (await remove(sessionKey)).body;
  }

  /** @type {Api.Deleter['http']} */
  async function http(request, response) {
    const { status, body } = await readSessionKey(request).then(remove, (error) =>
      failure('invalid-request', `The request is not valid: ${messageOf(error)}.`),
    );
    // Drop what is left of a refused body, so that the client gets to read the answer.
    request.resume();
    sendJson(response, status, body);
  }

  return { remove, ipc, http };
}

module.exports = { createDeleter };
