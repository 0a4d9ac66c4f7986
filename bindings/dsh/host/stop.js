// Stops a conversation's work. DSH's own way is to archive it, which would also drop its reminders.
import { setTimeout as sleep } from 'node:timers/promises';

import { stillWorking, workOf } from './agents.js';
import { deleteOnDisk } from './disk.js';

/** @import { Context, Library, Status } from './types.js' */

const LOOK_EVERY_MS = 100;
const MOST_LOOKS = 150;
/** The end of a sub-agent or a job wakes its parent a moment later. */
const CALM_LOOKS = 5;

/**
 * @param {Context} ctx
 * @param {Set<string>} ids gains the sub-agents that began meanwhile
 * @returns the work that it found
 */
async function stopOnce(ctx, ids) {
  const found = [];
  for (const id of ids) {
    for (const work of await workOf(ctx, id)) {
      found.push(work);
      if (work.kind === 'turn') ctx.agents.get(id)?.cancel({ kind: 'user' }, { keepInbox: true });
      for (const item of work.items ?? []) {
        if (work.kind === 'subagent') ids.add(item.id);
        if (work.kind === 'job') ctx.get('jobs')?.kill(item.id, id, 'stopped by the user');
      }
    }
  }
  return found;
}

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {string} sessionId
 * @returns {Promise<Status>}
 */
export async function stopSession(ctx, library, sessionId) {
  const [preview] = await deleteOnDisk(ctx, library, { sessionIds: [sessionId], dryRun: true, verify: 'off' });
  const ids = new Set([sessionId, ...(preview?.descendants ?? [])]);
  for (let look = 0, calm = 0; calm < CALM_LOOKS; look += 1) {
    const work = await stopOnce(ctx, ids);
    if (work.length > 0 && look >= MOST_LOOKS) throw stillWorking(work);
    calm = work.length > 0 ? 0 : calm + 1;
    await sleep(LOOK_EVERY_MS);
  }
  return { ok: true };
}
