// The `viaHost` exchange: the library names the gateway calls, we make them, and the library finishes.
'use strict';

const { call, refuse } = require('./call.js');

/** @import { DeleteReply, HostCall, Rpc } from '../types/index.js' */

const DEFAULT_TIMEOUT_MS = 20_000;
// setTimeout fires at once for anything longer.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Whatever the gateway does or fails to do, the library's second pass reads the disk and finishes the job.
 * @param {Rpc} rpc
 * @param {HostCall} hostCall
 * @param {number} timeoutMs
 */
async function attempt(rpc, { method, params }, timeoutMs) {
  let timer;
  const timeout = new Promise((resolve) => {
    timer = setTimeout(resolve, Math.min(timeoutMs, LONGEST_TIMEOUT_MS));
  });
  const answer = (async () => rpc(method, params))();
  await Promise.race([answer.catch(() => {}), timeout]);
  clearTimeout(timer);
}

/**
 * @param {object} request
 * @param {Rpc} rpc
 * @param {number} [timeoutMs]
 * @returns {Promise<DeleteReply>}
 */
async function deleteViaGateway(request, rpc, timeoutMs = DEFAULT_TIMEOUT_MS) {
  if (typeof rpc !== 'function') return refuse('delete', '`rpc` is not a function');
  if (typeof timeoutMs !== 'number' || !(timeoutMs > 0)) {
    return refuse('delete', '`rpcTimeoutMs` is not a positive number');
  }

  /** @type {DeleteReply} */
  let reply = await call({ ...request, viaHost: 'available' });
  if (reply.calls?.length) {
    for (const hostCall of reply.calls) await attempt(rpc, hostCall, timeoutMs);
    reply = await call({ ...request, viaHost: 'done' });
  }
  for (const hostCall of reply.afterCalls ?? []) await attempt(rpc, hostCall, timeoutMs);
  return reply;
}

module.exports = { deleteViaGateway };
