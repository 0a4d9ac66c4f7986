import { messageOf } from '../host/result.js';

/** @import { Context, Remote } from './types.js' */

export const SERVICE = 'sessionJanitor';

/**
 * @param {Context['connection']['rpc']} rpc
 * @returns {Remote}
 */
export function connect(rpc) {
  /** @type {(route: string, args: object) => Promise<object>} */
  async function call(route, args) {
    try {
      const reply = await rpc.call('/api', `${SERVICE}/${route}`, { args });
      return reply.ok ? reply.value : { ok: false, reason: 'failed', message: reply.error.message };
    } catch (error) {
      return { ok: false, reason: 'failed', link: 'offline', message: messageOf(error) };
    }
  }
  return /** @type {Remote} */ (call);
}
