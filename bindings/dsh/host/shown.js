// A deletion that names its preview takes no more than that preview showed.
import { deleteOnDisk, listOnDisk } from './disk.js';
import { Refusal } from './result.js';

/** @import { Context, Library, Request, Result } from './types.js' */

/**
 * How many events of each loaded conversation are known to be on disk.
 * @typedef {Map<string, number>} Saved
 */

/**
 * A dry run, with the time to send back as `ifIdleSince`.
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @returns {Promise<Result[]>}
 */
export async function datedPreview(ctx, library, request) {
  const now = Date.now();
  const previews = await deleteOnDisk(ctx, library, { ...request, ifIdleSince: now });
  if (previews.every(({ reason }) => reason !== 'changed')) return previews.map((each) => ({ ...each, previewedAt: now }));

  // One was written under a clock that ran ahead. By ours it would count as changed until that date.
  const { sessions } = await listOnDisk(ctx, library);
  const lastUses = new Map(sessions.map(({ session, updatedAt }) => [session, updatedAt]));
  const times = request.sessionIds.map((id, at) => (previews[at]?.reason === 'changed' ? lastUses.get(id) : now));
  const undated = await deleteOnDisk(ctx, library, request);
  return undated.map((each, at) => ({ ...each, previewedAt: Math.max(now, times[at] ?? now) }));
}

/**
 * Puts buffered events where the library can see their time. A log that cannot be saved stops only its own deletion.
 * @param {Context} ctx
 * @returns {Promise<Saved>}
 */
export async function saveLogs(ctx) {
  /** @type {Saved} */
  const saved = new Map();
  const flushes = ctx.sessions.list().map(async (session) => {
    const { id, seq } = session;
    await ctx.sessions.flush(session);
    saved.set(id, seq);
  });
  await Promise.allSettled(flushes);
  return saved;
}

/**
 * A whole turn can pass while the library reads a large home.
 * @param {Context} ctx
 * @param {string[]} ids
 * @param {Saved} saved
 */
export function refuseIfWrittenSince(ctx, ids, saved) {
  const written = ctx.sessions.list().find(({ id, seq }) => ids.includes(id) && saved.get(id) !== seq);
  if (written) throw new Refusal('changed', `${written.id} has new events that may not be on disk yet. Preview it again.`);
}

/**
 * The time alone misses a sub-agent that arrived with an earlier date, from a backup or by sync.
 * @param {string[]} descendants
 * @param {Request} request
 */
export function refuseIfNotShown(descendants, { shownDescendants }) {
  const added = shownDescendants && descendants.find((id) => !shownDescendants.includes(id));
  if (added) throw new Refusal('changed', `The sub-agent ${added} was not in the preview. Preview it again.`);
}
