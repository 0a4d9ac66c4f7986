// The calls that read or change conversations on disk, with the library's replies in the Remote's terms.
import { locate } from './location.js';
import { callerEdits } from './records.js';
import { emptyResult, messageOf, Refusal } from './result.js';

/** @import { DeleteRequest } from '../../node/types/wire.js' */
/** @import { Context, Library, Reason, Request, Result } from './types.js' */

/** @type {Reason[]} */
const SHARED_REASONS = ['invalid-id', 'active', 'changed', 'unknown', 'wrong-host', 'partial'];

/**
 * The loader's own advice is for the npm package, so only its cause is passed on.
 * @param {Error} error
 * @returns {never}
 */
function refuseWithoutAddon(error) {
  const [problem] = messageOf(error.cause ?? error).split('\n');
  const advice = 'Build the plugin on this platform, with `npm --prefix bindings/dsh run build`, and install that.';
  throw new Refusal('failed', `No addon for ${process.platform}-${process.arch} loads (${problem}). ${advice}`, 'addon');
}

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @returns {Promise<Result>}
 */
export async function deleteOnDisk(ctx, library, { sessionId, dryRun, unsharedAttachments, ifIdleSince, verify }) {
  /** @type {DeleteRequest} */
  const request = {
    ...locate(ctx),
    sessions: [sessionId],
    callerEdits: callerEdits(ctx),
    unsharedAttachments,
    ifIdleSince,
    verify,
    // An open conversation holds its own lock until we unload it, which a dry run does not.
    ...(dryRun ? { dryRun, assumeIdle: true } : { liveSessions: ctx.sessions.list().map(({ id }) => id) }),
  };
  const reply = await library(request).catch(refuseWithoutAddon);

  const { erased = false, descendants, bytes, kept, failed } = reply.results[0] ?? emptyResult();
  const { warnings, searched } = reply;
  const result = { ...emptyResult(), erased, searched, descendants, bytes, kept, failed, warnings };
  if (reply.ok) return result;
  const reason = SHARED_REASONS.find((shared) => shared === reply.reason) ?? 'failed';
  return { ...result, ok: false, reason, message: reply.message, ...(reason === 'active' && { cause: 'locked' }) };
}

/**
 * The date of the newest event in the conversation or its sub-agents, or 0 if it is not listed.
 * @param {Context} ctx
 * @param {Library} library
 * @param {string} sessionId
 */
export async function lastUseOnDisk(ctx, library, sessionId) {
  const { sessions } = await library({ ...locate(ctx), op: 'list' });
  return sessions.find(({ session }) => session === sessionId)?.updatedAt ?? 0;
}
