// The order of a deletion. The plugin arranges the host's state; what goes from the disk is the library's decision.
import { flushLoaded, isLoaded, refuseIfStuck, refuseIfWorking, unload } from './agents.js';
import { archive, currentMarks, restore } from './archive.js';
import { deleteOnDisk } from './disk.js';
import { locate } from './location.js';
import { forget, hasRecords, settleCheckpoints, tasksOf } from './records.js';
import { emptyResult, messageOf, Refusal, resultOfError } from './result.js';
import { datedPreview, refuseIfNotShown, refuseIfWrittenSince, saveLogs } from './shown.js';

/** @import { Context, Library, Request, Result } from './types.js' */

/**
 * The sub-agents of each conversation whose files went before all of its records did. Nothing on disk names them now.
 * @typedef {Map<string, string[]>} Unfinished
 */

/**
 * @param {Context} ctx
 * @param {string} id
 */
async function hostStillHas(ctx, id) {
  // `stat` throws on a log that DSH cannot read, which is the library's to judge.
  return isLoaded(ctx, id) || Boolean(await ctx.sessionPersistence.stat(id).catch(() => undefined));
}

/**
 * Brings the host to a state in which nothing writes to the conversations, and has the library delete them.
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @param {string[]} ids the conversation, then its descendants
 */
async function unloadAndDelete(ctx, library, request, ids) {
  await archive(ctx, ids);
  // Again, because DSH does not check a conversation that was archived already.
  await refuseIfWorking(ctx, ids);
  const wasLoaded = ids.some((id) => isLoaded(ctx, id));
  await unload(ctx, ids.toReversed());
  // Closing a conversation can add to its log. That was our doing, and what came before it has been checked.
  const { ifIdleSince: asked } = request;
  const ifIdleSince = wasLoaded && asked !== undefined ? Math.max(asked, Date.now()) : asked;
  await settleCheckpoints(ctx);
  if (request.unsharedAttachments) await flushLoaded(ctx);

  const result = await deleteOnDisk(ctx, library, { ...request, ifIdleSince });
  if (result.ok && (await hostStillHas(ctx, request.sessionId))) {
    throw new Refusal('failed', 'Its files were removed, but DSH still has the session. Restart DSH and delete it again.');
  }
  return result;
}

/**
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {Result} result
 * @param {Unfinished} unfinished
 * @returns {Promise<Result>}
 */
async function finish(ctx, sessionId, result, unfinished) {
  const descendants = [...new Set([...(unfinished.get(sessionId) ?? []), ...result.descendants])];
  unfinished.set(sessionId, descendants);
  const failed = await forget(ctx, locate(ctx).root, [...descendants, sessionId]);
  if (failed.length === 0) {
    unfinished.delete(sessionId);
    return result;
  }
  const message = 'The session is gone, but DSH could not change all of its records. Try again.';
  return { ...result, ok: false, erased: false, reason: 'partial', message, failed };
}

/**
 * A conversation with no files left may still be in the host's records: it was deleted from outside, or we stopped short.
 * @param {Context} ctx
 * @param {Request} request
 * @param {Result} unknown
 * @param {Unfinished} unfinished
 * @returns {Promise<Result>}
 */
async function deleteRecordsOnly(ctx, request, unknown, unfinished) {
  const { sessionId, dryRun } = request;
  if (await hostStillHas(ctx, sessionId)) {
    throw new Refusal('active', 'DSH has the session open, but its files are gone. Restart DSH.', 'restart');
  }
  if (!unfinished.has(sessionId) && !(await hasRecords(ctx, sessionId))) return unknown;
  const descendants = unfinished.get(sessionId) ?? [];
  refuseIfNotShown(descendants, request);
  const result = { ...emptyResult(), descendants, schedules: (await tasksOf(ctx, [sessionId, ...descendants])).length };
  return dryRun ? { ...result, previewedAt: unknown.previewedAt } : finish(ctx, sessionId, result, unfinished);
}

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @param {Unfinished} unfinished
 * @returns {Promise<Result>}
 */
export async function deleteSession(ctx, library, request, unfinished) {
  const hasTime = request.ifIdleSince !== undefined;
  const saved = hasTime ? await saveLogs(ctx) : undefined;
  const look = request.dryRun && !hasTime ? datedPreview : deleteOnDisk;
  // Nobody sees what the dry run before a deletion would find.
  const preview = await look(ctx, library, { ...request, dryRun: true, ...(!request.dryRun && { verify: 'off' }) });
  if (preview.reason === 'unknown') return deleteRecordsOnly(ctx, request, preview, unfinished);

  const ids = [request.sessionId, ...preview.descendants];
  // A turn that still runs is the more useful thing to be told.
  if (preview.reason === 'changed') await refuseIfWorking(ctx, ids);
  if (!preview.ok) return preview;

  await refuseIfWorking(ctx, ids);
  refuseIfStuck(ctx, ids);
  const schedules = (await tasksOf(ctx, ids)).length;
  refuseIfNotShown(preview.descendants, request);
  if (saved) refuseIfWrittenSince(ctx, ids, saved);
  if (request.dryRun) return { ...preview, schedules };

  const marks = currentMarks(ctx);
  const result = await unloadAndDelete(ctx, library, request, ids).catch(resultOfError);
  if (result.ok) return finish(ctx, request.sessionId, { ...result, schedules }, unfinished);
  try {
    await restore(ctx, ids, marks);
    return result;
  } catch (error) {
    const message = `${result.message} Its pin or archive state could not be restored: ${messageOf(error)}`;
    return { ...result, message };
  }
}
