// The records that a running DSH holds in memory and writes back, so that they can change only through DSH.
import path from 'node:path';

import { messageOf } from './result.js';

/** @import { Context, Failed, Task } from './types.js' */

/**
 * The stores that the library must leave to us.
 * @param {Context} ctx
 * @returns {('workspace' | 'schedule')[]}
 */
export function callerEdits(ctx) {
  return ctx.get('schedule') ? ['workspace', 'schedule'] : ['workspace'];
}

/**
 * Finished tasks too: they keep their prompt.
 * @param {Context} ctx
 * @param {string[]} ids
 * @returns {Promise<Task[]>}
 */
export async function tasksOf(ctx, ids) {
  const tasks = (await ctx.get('schedule')?.catalog()) ?? [];
  return tasks.filter((task) => ids.includes(task.sessionId));
}

/**
 * @param {Context} ctx
 * @param {string} id
 */
export async function hasRecords(ctx, id) {
  const registry = ctx.workspaceRegistry;
  const members = registry.list().map((workspace) => workspace.sessionIds);
  const sets = [registry.archivedSessionIds, registry.pinnedSessionIds, ...members];
  return sets.some((set) => set.includes(id)) || (await tasksOf(ctx, [id])).length > 0;
}

/** @param {Context} ctx */
function checkpoints(ctx) {
  return ctx.storageDomain.get('session_projcache')?.table('sessions');
}

/**
 * Unloading queues a last checkpoint and does not wait for it. Deleting a key that cannot exist waits in that queue.
 * @param {Context} ctx
 */
export async function settleCheckpoints(ctx) {
  await checkpoints(ctx)?.delete('');
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
async function dropTasks(ctx, ids) {
  for (const { id, sessionId } of await tasksOf(ctx, ids)) await ctx.get('schedule')?.delete({ id, sessionId });
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
async function dropCheckpoints(ctx, ids) {
  for (const id of ids) await checkpoints(ctx)?.delete(id);
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
async function dropFromWorkspaces({ workspaceRegistry: registry }, ids) {
  for (const id of ids) {
    for (const workspace of registry.list()) await workspace.detachSession(id);
    await registry.unpinSession(id);
    await registry.unarchiveSession(id);
  }
}

/**
 * Makes DSH forget conversations whose files are gone.
 * @param {Context} ctx
 * @param {string} home
 * @param {string[]} ids
 * @returns {Promise<Failed[]>} the stores that DSH could not change
 */
export async function forget(ctx, home, ids) {
  // Before they leave the archive set, or their rows would show for a moment.
  for (const id of ids) ctx.emit('api-session/removed', id);

  const stores = { 'schedule.json': dropTasks, session_projcache: dropCheckpoints, 'workspace.json': dropFromWorkspaces };
  const failed = [];
  for (const [name, drop] of Object.entries(stores)) {
    try {
      await drop(ctx, ids);
    } catch (error) {
      failed.push({ path: path.join(home, 'storages', name), error: messageOf(error) });
    }
  }
  return failed;
}
