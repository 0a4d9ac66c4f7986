// What the home has: the conversations, and which of some ids are gone.
import { createHash } from 'node:crypto';

import { hostStillHas } from './agents.js';
import { deleteOnDisk, listOnDisk, statusOf } from './disk.js';
import { locate } from './location.js';

/** @import { SessionInfo } from '../../node/types/wire.js' */
/** @import { Context, Library, Listed, Replies } from './types.js' */

/**
 * The end of a line of ids. Damaged headers can make it a ring.
 * @param {string} id
 * @param {(id: string) => string | undefined} above
 */
function topOf(id, above) {
  const seen = new Set([id]);
  let top = id;
  for (let next = above(top); next !== undefined; next = above(top)) {
    if (seen.has(next)) return id;
    seen.add((top = next));
  }
  return top;
}

/**
 * A sub-agent counts in its conversation's size, and has a row of its own only if that is gone.
 * @param {Context} ctx
 * @param {Library} library
 * @returns {Promise<Replies['listSessions']>}
 */
export async function listSessions(ctx, library) {
  const reply = await listOnDisk(ctx, library);
  /** @type {Map<string, SessionInfo>} */
  const byId = new Map(reply.sessions.map((info) => [info.session, info]));
  const archived = new Set(ctx.workspaceRegistry.archivedSessionIds);
  const pinned = new Set(ctx.workspaceRegistry.pinnedSessionIds);
  /** @param {string} id */
  const parentOf = (id) => byId.get(id)?.parent;
  /** @param {string} id */
  const starterOf = (id) => (byId.get(id)?.kind === 'subagent' ? byId.get(parentOf(id) ?? '')?.session : undefined);

  /** @type {Map<string, Listed>} */
  const rows = new Map();
  for (const { session, bytes } of reply.sessions) {
    const sessionId = topOf(session, starterOf);
    const { title = '', updatedAt } = /** @type {SessionInfo} */ (byId.get(sessionId));
    const marks = { archived: archived.has(sessionId), pinned: pinned.has(sessionId) };
    const total = bytes + (rows.get(sessionId)?.bytes ?? 0);
    rows.set(sessionId, { sessionId, title, updatedAt, bytes: total, family: topOf(sessionId, parentOf), ...marks });
  }
  return { ...statusOf(reply), sessions: [...rows.values()], unreadable: reply.unreadable };
}

/**
 * Those that neither DSH nor the library knows. `home` tells one DSH from another that had the same address.
 * @param {Context} ctx
 * @param {Library} library
 * @param {string[]} ids
 * @returns {Promise<Replies['goneSessions']>}
 */
export async function goneSessions(ctx, library, ids) {
  const sessionIds = [];
  for (const id of ids) if (!(await hostStillHas(ctx, id))) sessionIds.push(id);
  const results = await deleteOnDisk(ctx, library, { sessionIds, dryRun: true, verify: 'off' });
  const home = createHash('sha256').update(locate(ctx).root).digest('hex').slice(0, 16);
  return { ok: true, home, gone: sessionIds.filter((_, at) => results[at]?.reason === 'unknown') };
}
