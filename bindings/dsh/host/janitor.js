// Checks requests, and runs them one at a time.
import { deleteSession } from './delete.js';
import { Refusal, resultOfError } from './result.js';

/** @import { Context, Library, Request, Result } from './types.js' */

/**
 * DSH checks the names of a Remote's arguments, but not their types.
 * @param {Partial<Record<keyof Request, unknown>>} args
 * @returns {Request}
 */
function parseRequest({ sessionId, dryRun = false, unsharedAttachments = false }) {
  if (typeof sessionId !== 'string' || sessionId === '') {
    throw new Refusal('invalid-id', '`sessionId` must be a session id.');
  }
  if (typeof dryRun !== 'boolean' || typeof unsharedAttachments !== 'boolean') {
    throw new Refusal('failed', '`dryRun` and `unsharedAttachments` must be true or false.');
  }
  return { sessionId, dryRun, unsharedAttachments };
}

/**
 * @param {Context} ctx
 * @param {Library} library
 */
export function createJanitor(ctx, library) {
  // A second request must not see the archive state that the first has borrowed.
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {import('./delete.js').Unfinished} */
  const unfinished = new Map();

  return {
    /**
     * Never rejects.
     * @param {Partial<Record<keyof Request, unknown>>} args
     * @returns {Promise<Result>}
     */
    deleteSession(args) {
      const result = queue.then(() => deleteSession(ctx, library, parseRequest(args), unfinished)).catch(resultOfError);
      queue = result;
      return result;
    },
    idle: () => queue,
  };
}
