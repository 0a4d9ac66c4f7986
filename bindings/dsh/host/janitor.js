// Checks requests, and runs them one at a time.
import { deleteSession } from './delete.js';
import { Refusal, resultOfError } from './result.js';

/** @import { Context, Library, Request, Result } from './types.js' */

/**
 * @param {unknown} value
 * @returns {value is number}
 */
function isTime(value) {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

/**
 * @param {unknown} value
 * @returns {value is string[]}
 */
function isListOfIds(value) {
  return Array.isArray(value) && value.every((id) => typeof id === 'string');
}

/**
 * DSH checks the names of a Remote's arguments, but not their types.
 * @param {Partial<Record<keyof Request, unknown>>} args
 * @returns {Request}
 */
function parseRequest({ sessionId, dryRun = false, unsharedAttachments = false, ifIdleSince, shownDescendants }) {
  if (typeof sessionId !== 'string' || sessionId === '') {
    throw new Refusal('invalid-id', '`sessionId` must be a session id.');
  }
  if (typeof dryRun !== 'boolean' || typeof unsharedAttachments !== 'boolean') {
    throw new Refusal('failed', '`dryRun` and `unsharedAttachments` must be true or false.');
  }
  if (ifIdleSince !== undefined && !isTime(ifIdleSince)) {
    throw new Refusal('failed', '`ifIdleSince` must be a whole number of milliseconds since 1970.');
  }
  if (shownDescendants !== undefined && !isListOfIds(shownDescendants)) {
    throw new Refusal('failed', '`shownDescendants` must be a list of session ids.');
  }
  return { sessionId, dryRun, unsharedAttachments, ifIdleSince, shownDescendants };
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
