import { resultOfError } from '../host/result.js';

/** @import { Context, DeleteSession } from './types.js' */

export const REMOTE = 'sessionJanitor/deleteSession';

/**
 * @param {Context['connection']['rpc']} rpc
 * @returns {DeleteSession}
 */
export function connect(rpc) {
  return async (sessionId, options) => {
    try {
      const reply = await rpc.call('/api', REMOTE, { args: { sessionId, ...options } });
      return reply.ok ? reply.value : resultOfError(reply.error.message);
    } catch (error) {
      return resultOfError(error);
    }
  };
}
