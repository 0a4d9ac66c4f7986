// The Remote's routes. None rejects, and those that change anything run one at a time.
import { parseDeletion, parseFlag, parseId, parseIds } from './arguments.js';
import { exportSession } from './copy.js';
import { deleteSessions } from './delete.js';
import { clearLeftovers } from './leftovers.js';
import { goneSessions, listSessions } from './listing.js';
import { resultOfError, statusOfError } from './result.js';
import { stopSession } from './stop.js';

/** @import { Context, Library, Result } from './types.js' */

/** @typedef {Record<string, unknown>} Args */

/**
 * @template T
 * @param {() => Promise<T>} action
 */
function answer(action) {
  return Promise.resolve().then(action).catch(statusOfError);
}

/**
 * @param {Context} ctx
 * @param {Library} library
 */
export function createJanitor(ctx, library) {
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {import('./delete.js').Unfinished} */
  const unfinished = new Map();

  /**
   * A second request must not see the archive state that the first has borrowed.
   * @template T
   * @param {() => Promise<T>} action
   */
  function inTurn(action) {
    const result = queue.then(action);
    queue = result.catch(() => {});
    return result;
  }

  /** @type {(sessionIds: () => string[], args: Args) => Promise<Result[]>} */
  const deleting = (sessionIds, args) =>
    inTurn(() => deleteSessions(ctx, library, parseDeletion(sessionIds(), args), unfinished));

  return {
    /** @param {Args} args */
    deleteSession: (args) =>
      deleting(() => [parseId(args.sessionId)], args).then(([result]) => /** @type {Result} */ (result), resultOfError),
    /** @param {Args} args */
    deleteSessions: (args) =>
      answer(async () => ({ ok: true, results: await deleting(() => parseIds(args.sessionIds), args) })),
    listSessions: () => answer(() => inTurn(() => listSessions(ctx, library))),
    /** @param {Args} args */
    goneSessions: ({ sessionIds }) => answer(() => inTurn(() => goneSessions(ctx, library, parseIds(sessionIds)))),
    /** @param {Args} args */
    stopSession: ({ sessionId }) => answer(() => stopSession(ctx, library, parseId(sessionId))),
    /** @param {Args} args */
    exportSession: ({ sessionId }) => answer(() => exportSession(ctx, library, parseId(sessionId))),
    /** @param {Args} args */
    clearLeftovers: ({ dryRun }) =>
      answer(() => {
        const isDry = parseFlag('dryRun', dryRun);
        // It may read every log, which no deletion should have to wait for.
        return isDry ? clearLeftovers(ctx, library, true) : inTurn(() => clearLeftovers(ctx, library, false));
      }),
    idle: () => queue,
  };
}
