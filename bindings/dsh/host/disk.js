// The calls that read or change conversations on disk, with the library's replies in the Remote's terms.
import { describeHost, locate } from './location.js';
import { emptyResult, messageOf, Refusal } from './result.js';

/** @import { Context, Library, Reason, Request, Result, Status } from './types.js' */

/** @type {Reason[]} */
const SHARED_REASONS = ['invalid-id', 'active', 'changed', 'unknown', 'wrong-host', 'partial'];

/**
 * The loader's own advice is for the npm package, so only its cause is passed on.
 * @param {Error} error
 * @returns {never}
 */
export function refuseWithoutAddon(error) {
  const [problem] = messageOf(error.cause ?? error).split('\n');
  const advice = 'Build the plugin on this platform, with `npm --prefix bindings/dsh run build`, and install that.';
  throw new Refusal('failed', `No addon for ${process.platform}-${process.arch} loads (${problem}). ${advice}`, 'addon');
}

/**
 * @param {{ok: boolean, reason?: string, message?: string}} reply
 * @returns {Status}
 */
export function statusOf({ ok, reason, message }) {
  if (ok) return { ok };
  if (reason === 'out-of-scope') return { ok, reason: 'failed', cause: 'moved', message };
  if (reason === 'active') return { ok, reason, cause: 'locked', message };
  return { ok, reason: SHARED_REASONS.find((shared) => shared === reason) ?? 'failed', message };
}

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @returns {Promise<Result[]>} one for each of `sessionIds`
 */
export async function deleteOnDisk(ctx, library, { sessionIds, dryRun, unsharedAttachments, ifIdleSince, verify, unsent }) {
  if (sessionIds.length === 0) return [];
  const reply = await library({
    ...describeHost(ctx, unsent),
    sessions: sessionIds,
    unsharedAttachments,
    ifIdleSince,
    verify,
    // An open conversation holds its own lock until we unload it, which a dry run does not.
    ...(dryRun ? { dryRun, assumeIdle: true } : { liveSessions: ctx.sessions.list().map(({ id }) => id) }),
  }).catch(refuseWithoutAddon);

  const { warnings, searched } = reply;
  return sessionIds.map((_, at) => {
    const result = reply.results[at];
    if (!result) return { ...emptyResult(), ...statusOf(reply) };
    const { erased = false, descendants, bytes, kept, failed } = result;
    return { ...emptyResult(), ...statusOf(result), erased, searched, descendants, bytes, kept, failed, warnings };
  });
}

/**
 * @param {Context} ctx
 * @param {Library} library
 */
export function listOnDisk(ctx, library) {
  return library({ ...locate(ctx), op: 'list' }).catch(refuseWithoutAddon);
}
