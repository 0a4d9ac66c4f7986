// Archiving closes a conversation's view in every tab and blocks new model steps. We borrow that for a deletion,
// and give it back if the conversation stays.
import { isWork, stillWorking } from './agents.js';

/** @import { Activity, Context, WorkspaceRegistry } from './types.js' */

/** @typedef {{archived: string[], pinned: string[]}} Marks */

/**
 * @param {Context} ctx
 * @returns {Marks}
 */
export function currentMarks({ workspaceRegistry: registry }) {
  return { archived: [...registry.archivedSessionIds], pinned: [...registry.pinnedSessionIds] };
}

/**
 * @param {WorkspaceRegistry} registry
 * @param {string} id
 */
async function archiveOne(registry, id) {
  try {
    await registry.archiveSession(id);
  } catch (error) {
    const { name, activity = [] } = /** @type {{name?: string, activity?: Activity[]}} */ (error);
    if (name === 'WorkspaceActiveSessionError') throw stillWorking(activity);
    // DSH does not know a session whose log header is damaged, so nothing can be showing or running it.
    if (name !== 'WorkspaceUnknownSessionError') throw error;
  }
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
export async function archive(ctx, ids) {
  // DSH archives a conversation with a reminder only by dropping the reminder, which a refusal could not undo.
  const stopHidingReminders = ctx.on(
    'workspace/session-activity',
    async ({ sessionId }, next) => (ids.includes(sessionId) ? (await next()).filter(isWork) : next()),
    { prepend: true },
  );
  try {
    for (const id of ids) await archiveOne(ctx.workspaceRegistry, id);
  } finally {
    stopHidingReminders();
  }
}

/**
 * Archiving drops a pin, and pinning puts it first. So the pins that were ahead of it are pinned again too.
 * @param {WorkspaceRegistry} registry
 * @param {string[]} ids
 * @param {string[]} pinned the earlier order
 */
async function restorePins(registry, ids, pinned) {
  /** @param {string} id */
  const isPinned = (id) => registry.pinnedSessionIds.includes(id);
  const lastLost = pinned.findLastIndex((id) => ids.includes(id) && !isPinned(id));
  for (const id of pinned.slice(0, lastLost + 1).reverse()) {
    if (!ids.includes(id) && !isPinned(id)) continue;
    await registry.unpinSession(id);
    await registry.pinSession(id);
  }
}

/**
 * Leaves conversations that were not deleted as they were.
 * @param {Context} ctx
 * @param {string[]} ids
 * @param {Marks} marks
 */
export async function restore(ctx, ids, { archived, pinned }) {
  // Unloading took their rows out of every tab.
  const listing = await ctx.get('sessionController')?.list({}).catch(() => undefined);
  for (const summary of listing?.items ?? []) {
    if (ids.includes(summary.sessionId)) ctx.emit('api-session/added', summary);
  }
  for (const id of ids) {
    if (!archived.includes(id)) await ctx.workspaceRegistry.unarchiveSession(id);
  }
  await restorePins(ctx.workspaceRegistry, ids, pinned);
}
