// The conversations that DSH has loaded: whether they are at work, and how to unload them.
import { messageOf, Refusal } from './result.js';

/** @import { Activity, Context, Disposer } from './types.js' */

const EFFECT = Symbol.for('cordis.effect');

/**
 * A pending reminder counts as activity for DSH, but it writes nothing and goes with its conversation.
 * @param {Activity} activity
 */
export function isWork(activity) {
  return activity.kind !== 'schedule';
}

/**
 * @param {Context} ctx
 * @param {string} id
 */
export function isLoaded(ctx, id) {
  return Boolean(ctx.agents.get(id) ?? ctx.sessions.get(id));
}

/**
 * @param {Context} ctx
 * @param {string} id
 */
export async function hostStillHas(ctx, id) {
  // `stat` throws on a log that DSH cannot read, which is the library's to judge.
  return isLoaded(ctx, id) || Boolean(await ctx.sessionPersistence.stat(id).catch(() => undefined));
}

/** @param {string} problem */
function needsRestart(problem) {
  return new Refusal('active', `${problem} Restart DSH, and delete the session before opening it.`, 'restart');
}

/** @param {Activity[]} activity */
export function stillWorking(activity) {
  const kinds = activity.map(({ kind }) => kind);
  const message = `The session is still working (${kinds.join(', ')}). Stop it or let it finish.`;
  return new Refusal('active', message, 'working', kinds);
}

/**
 * @param {Context} ctx
 * @param {string} sessionId
 */
export async function workOf(ctx, sessionId) {
  try {
    return (await ctx.waterfall('workspace/session-activity', { sessionId }, async () => [])).filter(isWork);
  } catch (error) {
    throw needsRestart(`DSH cannot say whether the session is working (${messageOf(error)}).`);
  }
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
export async function refuseIfWorking(ctx, ids) {
  for (const id of ids) {
    const work = await workOf(ctx, id);
    if (work.length > 0) throw stillWorking(work);
  }
}

/**
 * DSH has no call that unloads an agent. Its own teardown is a labelled effect on the fiber that owns the agent.
 * @param {Context} ctx
 * @param {string} id
 * @returns {Disposer}
 */
function teardownOf(ctx, id) {
  for (const runtime of ctx.registry.values()) {
    for (const fiber of runtime.fibers) {
      for (const dispose of fiber._disposables ?? []) {
        if (dispose[EFFECT]?.label === `agentLoop.lifecycle(${id})`) return dispose;
      }
    }
  }
  throw needsRestart('This version of DSH cannot unload an open session.');
}

/**
 * @param {Context} ctx
 * @param {string[]} ids
 */
export function refuseIfStuck(ctx, ids) {
  for (const id of ids) {
    if (isLoaded(ctx, id)) teardownOf(ctx, id);
  }
}

/**
 * Closes each conversation's log and releases its lock. It resumes as usual if its files stay.
 * @param {Context} ctx
 * @param {string[]} ids
 */
export async function unload(ctx, ids) {
  for (const id of ids) {
    if (!isLoaded(ctx, id)) continue;
    const teardown = teardownOf(ctx, id);
    try {
      await teardown();
    } catch (error) {
      throw needsRestart(`DSH could not unload the session (${messageOf(error)}).`);
    }
  }
  if (ids.some((id) => isLoaded(ctx, id))) throw needsRestart('DSH did not unload the session.');
}

/**
 * Puts the other conversations' latest events on disk, where the library looks for what they use.
 * @param {Context} ctx
 */
export async function flushLoaded(ctx) {
  await Promise.all(ctx.sessions.list().map((session) => ctx.sessions.flush(session)));
}
